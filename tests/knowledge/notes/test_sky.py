from django.db import connection
from django.test.utils import CaptureQueriesContext

from knowledge import memories, sources
from knowledge.starmap.chart import build_chart, forget_places
from tests.benchmarks import filler
from tests.support import make
from tests.support.vault import memory_from, note, retire


def places(space):
    return {star["title"]: star["at"] for star in build_chart(space)["stars"]}


def links(space):
    chart = build_chart(space)
    return sorted("-".join(sorted(chart["stars"][end]["title"] for end in link)) for link in chart["links"])


def listed(owner, space, **query):
    rows = owner.get(make.url("star_list", space), {"notes": "only", **query}).context["note_rows"]
    return {row.note.title: (row.linked_notes, row.citing_memories) for _name, row in rows}


def test_notes_are_joined_by_links_and_to_the_memories_that_cite_them(space, outsider):
    note(outsider, "Theirs.md", "[[Hub]]")
    hub = note(space, "Hub.md", "Fact. [[A]] [[A#x]] [[Hub]] [[Theirs]] [[plain.txt]]")
    for path, body in {"A.md": "[[Hub]]", "B.md": "[[Hub]]", "Alone.md": "Text", "plain.txt": "[[Hub]]"}.items():
        note(space, path, body)
    memory = memory_from(hub, "Fact.")
    assert set(places(space)) == {"Hub", "A", "B", "Alone", "Cited"}
    assert links(space) == ["A-Hub", "B-Hub", "Cited-Hub"]
    assert set(build_chart(space)["names"].values()) == {"Hub", "Assorted notes"}
    memories.archive(memory)
    assert links(space) == ["A-Hub", "B-Hub"]


def test_a_successor_takes_the_place_and_the_memories_of_the_note_that_it_replaces(space):
    first = note(space, "A.md", "Fact. [[B]]")
    memory_from(first, "Fact.")
    note(space, "B.md", "[[C]]")
    note(space, "C.md")
    before = places(space)
    note(space, "A.md", "Fact. [[B]] again")
    latest = note(space, "A.md", "Fact. [[B]] and again")
    assert (places(space), links(space)) == (before, ["A-B", "A-Cited", "B-C"])
    assert make.id_of(latest) in {str(star["id"]) for star in build_chart(space)["stars"]}
    note(space, "A.md", first.body)
    assert places(space) == before


def test_a_renamed_note_keeps_its_place(space):
    note(space, "Other.md", "Other")
    old = note(space, "Old.md")
    before = places(space)
    note(space, "Another.md", "Another")
    sources.set_replacement(old, note(space, "New.md").record)
    assert places(space)["New"] == before["Old"]


def test_a_note_that_is_gone_or_deleted_leaves_the_sky(space):
    gone, deleted, _kept = (note(space, f"{name}.md", "[[A]] [[B]] [[C]]") for name in "ABC")
    assert len(links(space)) == 3
    retire(gone)
    sources.delete_source(deleted)
    assert (set(places(space)), links(space), space.note_stars.count()) == ({"C"}, [], 1)
    forget_places(space)
    assert not space.note_stars.exists()


def test_a_placed_sky_is_only_read_and_its_list_pages_through_every_note(owner, space):
    filler.add_memories(space, 30, citing=filler.add_notes(space, 130, links=2))
    chart = build_chart(space)
    with CaptureQueriesContext(connection) as queries:
        assert build_chart(space) == chart
    assert all(query["sql"].startswith("SELECT") for query in queries)
    assert len({tuple(star["at"]) for star in chart["stars"]}) == 160
    titles, before = [], ""
    while before is not None:
        context = owner.get(make.url("star_list", space), {"notes": "only", "before": before}).context
        titles, before = titles + [row.note.title for _name, row in context["note_rows"]], context["page"].next_before
    assert len(titles) == len(set(titles)) == 130


def test_the_list_and_the_filter_know_notes(owner, space):
    bodies = {"A.md": "x [[B]]", "B.md": "tide [[C]]", "C.md": "[[D]]", "D.md": "End"}
    chain = [note(space, path, body) for path, body in bodies.items()]
    memory = memory_from(chain[0], "x")
    assert listed(owner, space) == {"A": (1, 1), "B": (2, 0), "C": (2, 0), "D": (1, 0)}
    assert set(listed(owner, space, q="tide")) == {"B"}
    assert set(listed(owner, space, near=make.id_of(chain[3]))) == {"B", "C", "D"}
    assert set(listed(owner, space, near=make.id_of(memory))) == {"A", "B"}
    assert owner.get(make.url("star_matches", space), {"q": "tide"}).json() == {"ids": [make.id_of(chain[1])]}


def test_another_spaces_note_has_no_panel_here(owner, space, outsider):
    assert owner.get(make.url("note_star", space, note(outsider, "A.md"))).status_code == 404
