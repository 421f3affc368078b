import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from knowledge.notes import viewer
from knowledge.notes.rendering import Part
from knowledge.notes.runs import Runs
from tests.support import make
from tests.support.vault import memory_from, note, retire


def page(owner, source, **query):
    return BeautifulSoup(owner.get(make.url("source", source.space, source), query).text, "html.parser")


def texts(soup, selector):
    return [element.get_text().strip() for element in soup.select(f"article {selector}")]


def rendered(text):
    return BeautifulSoup(Part(text, 0, len(text)).render(Runs(text, [], None, {})), "html.parser")


def test_a_note_is_rendered_and_its_plain_text_is_a_click_away(owner, space):
    body = (
        "---\ntags: [sea, 'tide']\nport: [[Dover]]\nempty:\nabout: |\n  Two\n---\n# Tides\n\n"
        "> [!warning]- Mind **it**\n> Fast.\n\n> [!tip]\n> Slow.\n\n- [x] done\n- [ ] open\n\n"
        "| a | b |\n|--|--|\n| [[Dover\\|port]] | ==2== |\n\nSee[^1] https://example.org/a. ^id\n\n[^1]: Word"
    )
    soup = page(owner, source := note(space, "v/Tides.md", body))
    assert texts(soup, "dt") == ["tags", "port", "empty", "about"]
    assert texts(soup, "dd") == ["sea tide", "Dover", "", "Two"]
    assert (texts(soup, "h2"), texts(soup, ".callout-title")) == (["Tides"], ["Mind it", "Tip"])
    assert [box.has_attr("checked") for box in soup.select(".task input")] == [True, False]
    assert (texts(soup, "td a[class~=unresolved]"), texts(soup, "td u")) == (["port"], ["2"])
    assert (texts(soup, "a[href]"), texts(soup, "small")) == (["https://example.org/a"], ["[^1]", "^id", "[^1]"])
    assert page(owner, source, plain=1).article.get_text() == body


@pytest.mark.parametrize("yaml", ["a: [", "just words", "a: &x long\nb: [*x, *x]", "a: " + "[" * 5000])
def test_front_matter_that_is_no_plain_mapping_is_shown_as_written(owner, space, yaml):
    assert texts(page(owner, note(space, "n.md", f"---\n{yaml}\n---\nBody")), "pre") == [yaml]


def test_only_markdown_is_rendered(owner, space):
    sources = [note(space, "a.txt", "# A"), make.source(space, "2 * 3 * 4"), make.source(space, "# B")]
    assert [texts(page(owner, source), "h2") for source in sources] == [[], [], ["B"]]


def test_nothing_in_a_note_runs_or_loads(owner, space):
    text = '<script>1</script> ![a](http://example.org/a.png) [b](javascript:1) [["><img src=x>]] [c](/admin/)'
    text += " ![d](data:image/png;base64,AA)"
    body = f"---\n<img src=x>: <b>\n---\n{text}\n\n> [!note] {text}\n\n```<img>\n{text}\n```"
    article = page(owner, note(space, "n.md", body)).article
    assert not article.select("script, img, b, [src], [style]")
    assert {link["href"] for link in article.select("[href]")} == {"http://example.org/a.png"}


def test_a_citation_is_marked_across_markup_and_only_where_it_stands(owner, space):
    source = note(space, "n.md", "😀 [tide](http://example.org/tide) tide is **not** [[Sea|low]] &amp; far\n\ntide is")
    citation = memory_from(source, "tide is not low").record.citations.get()
    assert "".join(mark.text for mark in page(owner, source).select("mark")) == "tide is not low"
    focused = page(owner, source, start=citation.start + 5, end=citation.end)
    assert (texts(focused, ".passage"), texts(focused, "#passage")) == (["is", "not", "", "low"], ["is"])


def test_a_passage_that_rendering_hides_is_shown_in_the_plain_text(owner, space):
    assert texts(page(owner, note(space, "n.md", "[a](http://far)"), start=11, end=14), "#passage") == ["far"]


@pytest.mark.parametrize(
    ("section", "marked"),
    [("high-water", ["High water"]), ("B#Notes", ["notes"]), ("^b1", ["A block", "^b1"]), ("Code", []), ("(", [])],
)
def test_a_link_to_a_section_marks_it(owner, space, section, marked):
    source = note(space, "n.md", "# High water\n## Notes\n```\n# Code\n```\n# B\n## notes\nA block ^b1")
    assert texts(page(owner, source, section=section), ".passage") == marked


def test_a_long_note_is_read_in_windows_that_lose_nothing(owner, space, monkeypatch):
    monkeypatch.setattr(viewer, "WINDOW", 200)
    code = [f"**{number}**" for number in range(90)]
    source = note(space, "n.md", "Start\n\n```\n" + "\n".join(code) + "\n```\n\n# End")
    shown, offset = [], 0
    while offset is not None:
        window = viewer.open_window(source, None, offset)
        shown, offset = shown + BeautifulSoup(window.html, "html.parser").get_text().split(), window.next
    assert shown == ["Start", *code, "End"]
    assert texts(page(owner, source, section="End"), "h2 #passage") == ["End"]


PIECES = [
    *("a", "潮😀", " ", "\n", "\n\n", "\r\n", "\t", "*", "**", "`", "```", "> ", "- ", "1. ", "# ", "|", "\n|-|\n"),
    *("[", "]", "[[a|b]]", "![", "](a)", "<", ">", "&lt;", "\\", "==", "[!tip] ", "[x] ", "<http://a.b>", "---", '"'),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_each_run_is_the_text_at_its_place_and_runs_are_in_order(text):
    position = 0
    html = Part(text, 0, len(text)).render(Runs(text, [], None, {}))
    for run in BeautifulSoup(html, "html.parser", preserve_whitespace_tags={"span"}).select("[data-at]"):
        start = int(run["data-at"])
        assert start >= position
        position = int(run.get("data-end", start + len(run.text)))
        assert run.has_attr("data-end") or text[start:position] == run.text


@pytest.mark.parametrize("text", ["1. 1", "[a](a) a", "![a](a) a", "`a` a", "```a\na\n```", "a\r\n\r\n> a"])
def test_a_run_is_not_mistaken_for_markup_that_repeats_it(text):
    last = rendered(text).select("[data-at]")[-1]
    assert int(last["data-at"]) == text.rindex(last.text)


def test_the_notice_tells_a_replaced_note_from_one_that_is_gone(owner, space):
    old, new = note(space, "n.md", "One"), note(space, "n.md", "Two")
    assert not page(owner, new).select("main > .notice")
    assert page(owner, old).select_one(".notice a")["href"] == make.url("source", space, new)
    retire(new)
    assert "gone from its folder" in page(owner, new).select_one(".notice").text
