import pytest
from bs4 import BeautifulSoup

from knowledge.notes import index
from knowledge.notes.links import find_backlinks
from knowledge.notes.plain import strip_front_matter, to_plain_text
from tests.support import make
from tests.support.vault import note

OUTLINE = "---\ntags: [novel]\n---\n# Outline\n## Part one\n[[Ann|She]] finds the **lighthouse**."


def snippets(owner, space, query):
    page = BeautifulSoup(owner.get(make.url("search", space), {"q": query}).text, "html.parser")
    return [each.text for each in page.select("main .row-main > p")]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("| Year | Event |\n|:--|--:|\n| 1987 | [[Ann\\|She]] is born |", "Year · Event 1987 · She is born"),
        ("- [ ] See [the map](https://example.test/map)\n\n---\n> *Soon*", "See the map Soon"),
        ("Call `__init__` with\n```python\n# all\nf(*args)\n```", "Call __init__ with # all f(*args)"),
        ("Either a | b, or 2*3", "Either a | b, or 2*3"),
    ],
)
def test_markdown_is_taken_out_and_code_is_kept(written, read):
    assert to_plain_text(written).split() == read.split()


def test_properties_that_outlast_a_passage_are_left_out_and_a_rule_is_not_taken_for_them():
    assert strip_front_matter("---\ntags: [a", is_whole=False) == ""
    assert strip_front_matter("---\nText", is_whole=True) == "---\nText"


@pytest.mark.parametrize("is_indexed", [True, False])
def test_a_page_shows_a_note_as_it_reads_and_a_tool_as_it_is_written(owner, space, is_indexed):
    note(space, "Outline.md", OUTLINE)
    if is_indexed:
        index.catch_up(space)
    assert snippets(owner, space, "lighthouse") == ["Part one She finds the lighthouse."]
    assert make.passages(space, "lighthouse") == [OUTLINE]


def test_other_text_is_shown_word_for_word(owner, space):
    note(space, "log.txt", "lighthouse **on**")
    make.said(space, "lighthouse *off*")
    assert set(snippets(owner, space, "lighthouse")) == {"lighthouse **on**", "lighthouse *off*"}


def test_a_backlink_shows_no_property_and_no_bars(space):
    note(space, "Outline.md", '---\ncast: ["[[Ann]]", "[[Bo]]"]\n---\nText')
    note(space, "Years.md", "| Year | Event |\n|---|---|\n| 1987 | [[Ann]] is born |")
    assert [link.context for link in find_backlinks(note(space, "Ann.md")).first] == ["", "1987 · Ann is born"]


def test_struck_out_text_does_not_read_as_current():
    assert to_plain_text("~~Dry at 105.~~ **Dry** at 60.") == "~~Dry at 105.~~ Dry at 60."
