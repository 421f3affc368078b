import pytest
from bs4 import BeautifulSoup

from knowledge import sources
from knowledge.models import NoteLink, Source, SourceName
from knowledge.notes import backlog, index
from knowledge.notes.links import find_backlinks, list_linked_pairs
from tests.support import make
from tests.support.vault import note, retire

VAULT = {
    "/v/Tide.md": "---\naliases: [High water, Moon, A/B]\n---",
    "/v/Moon.md": "moon",
    "/v/sea/Index.md": "sea",
    "/v/land/Index.md": "land",
    "/v/land/deep/Café 潮.md": "café",
    "/v/paper.pdf": "paper",
    "/another/Moon.md": "other moon",
}


def linking_titles(source):
    return [backlink.source.title for backlink in find_backlinks(source).first]


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("[[tide]]", "/v/Tide.md"),
        ("![[Tide.md#Spring|label]]", "/v/Tide.md"),
        ("[[high  water]]", "/v/Tide.md"),
        ("[[A/B]]", "/v/Tide.md"),
        ("[[Moon]]", "/v/Moon.md"),
        ("[[Index]]", "/v/sea/Index.md"),
        ("[[land/Index]]", "/v/land/Index.md"),
        ("[[/land/Index]]", "/v/land/Index.md"),
        ("[[deep/Cafe\u0301 潮]]", "/v/land/deep/Café 潮.md"),
        ("[a](../land/deep/Caf%C3%A9%20潮.md#top)", "/v/land/deep/Café 潮.md"),
        ('[a](<../land/deep/Café 潮.md> "title")', "/v/land/deep/Café 潮.md"),
        ("[a][b]\n\n[b]: ./Index.md", "/v/sea/Index.md"),
        ("---\nup: '[[Tide]]'\n---", "/v/Tide.md"),
        ("![[paper.pdf]]", "/v/paper.pdf"),
        ("[[nowhere/Tide]] [[./Tide]] [[ide]] [[Theirs]] [a](https://example.org/Tide.md)", None),
        ("`[[Tide]]` \\[[Tide]]\n\n> ~~~\n> [[Tide]]\n> ~~~", None),
    ],
)
def test_the_page_the_backlinks_and_the_sky_agree_on_where_a_link_leads(owner, space, outsider, link, path):
    note(outsider, "/v/Theirs.md")
    index.catch_up(outsider)
    here = note(space, "/v/sea/Here.md", link)
    vault = {name: note(space, name, body) for name, body in VAULT.items()}
    article = BeautifulSoup(owner.get(make.url("source", space, here)).text, "html.parser").article
    ends = [vault[path]] if path else []
    opened = [anchor["href"].partition("?")[0] for anchor in article.select("[href^='/']")]
    assert opened == [make.url("source", space, end) for end in ends]
    assert [source for source in vault.values() if linking_titles(source)] == ends
    assert list_linked_pairs(space) == {(here.pk, end.pk) for end in ends}


def test_links_follow_notes_that_arrive_change_and_go(space):
    log = note(space, "Log.md", "First line\nWe **saw** [[Tide|the tide]] turn, [[Tide]] and [[Log]].\nLast line")
    index.catch_up(space)
    old = note(space, "Tide.md", "One")
    assert [link.context for link in find_backlinks(old).first] == ["We saw the tide turn, Tide and Log."]
    new = note(space, "Tide.md", "Two")
    assert (linking_titles(new), linking_titles(old), linking_titles(log)) == (["Log"], [], [])
    retire(log)
    assert linking_titles(new) == []
    for source in (log, new):
        sources.delete_source(source)
    assert (NoteLink.objects.count(), SourceName.objects.count()) == (0, 0)


def test_a_much_linked_note_lists_the_first_and_counts_the_rest(space, django_assert_max_num_queries):
    hub = note(space, "Hub.md")
    for number in range(33):
        note(space, f"{number:02}.md", "- [[Hub]]")
    index.catch_up(space)
    with django_assert_max_num_queries(5):
        assert linking_titles(hub) == [f"{number:02}" for number in range(30)]
    assert find_backlinks(hub).others == 3


def test_the_worker_indexes_stored_sources_once(space):
    note(space, "A.md", "[[B]]")
    make.source(space, "# B\n[[A]]", "B")
    sources.add_source(space, "C", "[[A]]", Source.Channel.AGENT)
    read_meanwhile = list(Source.objects.of(space))
    backlog.catch_up_everywhere()
    index.index(space, read_meanwhile)
    assert {source.title: source.is_note for source in Source.objects.of(space)} == {"A": True, "B": True, "C": False}
    assert len(list_linked_pairs(space)) == NoteLink.objects.count() == 2
