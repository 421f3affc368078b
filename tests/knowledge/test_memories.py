import pytest

from knowledge import memories, relations, sources
from knowledge.memories import Wording, duplicates, wikilinks
from knowledge.models import Memory
from knowledge.notes import syntax
from spaces.lib import markdown
from spaces.lib.errors import AppError, StaleError
from tests.support import make
from xingxi.transfer.wiki.pages import render_memory


def test_only_confirmed_memories_are_recalled(space):
    memory = make.pending(space, "Tides turn")
    assert make.recalled(space, "tides") == []
    memories.accept(memory)
    assert make.recalled(space, "tides") == ["Tides turn"]
    memories.archive(memory)
    assert make.recalled(space, "tides") == make.recalled(space, "") == []


def test_the_same_source_or_memory_again_is_the_existing_one(space):
    rejected = memories.archive(make.pending(space, "Tides turn"))
    again = make.pending(space, "Tides turn")
    assert (again, again.status, space.sources.count()) == (rejected, "archived", 1)


def test_a_memory_cannot_cite_another_space(space, outsider):
    theirs = make.quote(make.source(outsider, "Secret"))
    with pytest.raises(AppError, match="own space"):
        memories.propose(space, Wording("T", "B", "concept"), [theirs], Memory.Author.OWNER)


def test_knowledge_ids_count_within_a_space(space, outsider):
    make.memory(outsider, "theirs")
    assert make.memory(space, "ours").number == 1


def test_an_edit_is_a_new_version_and_moves_the_index(space):
    memory = memories.edit(make.memory(space, "Use Redis"), Wording("Cache", "Use SQLite", "decision"), 1)
    assert (memory.revision, memories.get_wording(memory, 1).body) == (2, "Use Redis")
    assert (make.recalled(space, "redis"), make.recalled(space, "sqlite")) == ([], ["Use SQLite"])
    with pytest.raises(StaleError):
        memories.edit(memory, Wording("Cache", "Use files", "decision"), 1)


def test_merging_keeps_all_evidence_and_relations(space):
    kept, duplicate, third = (make.memory(space, body) for body in ("Tea", "Tea again", "Kettle"))
    relations.draw(third, duplicate, "depends_on")
    memories.merge(duplicate, kept)
    assert [citation.quote for citation in kept.record.citations.all()] == ["Tea", "Tea again"]
    assert [relation.source for relation in relations.list_memory_relations(kept)] == [third]
    assert make.recalled(space, "tea") == ["Tea"]
    assert make.pending(space, "Tea again") == kept


def test_a_merge_past_twelve_quotes_changes_nothing(space):
    kept, duplicate = make.memory(space, "Tea"), make.memory(space, "Tea again")
    for number in range(11):
        memories.add_quote(kept, make.quote(make.source(space, f"More {number}")))
    with pytest.raises(AppError, match="12"):
        memories.merge(duplicate, kept)
    assert (kept.record.citations.count(), memories.reload_memory(duplicate).status) == (12, "accepted")


def test_a_memory_that_loses_its_last_quote_returns_to_review(space):
    memory, second = make.memory(space, "Tides turn"), make.source(space, "They do turn")
    memories.add_quote(memory, make.quote(second))
    sources.delete_source(second)
    assert make.recalled(space, "tides") == ["Tides turn"]
    sources.delete_source(space.sources.get())
    assert (memories.reload_memory(memory).status, make.recalled(space, "tides")) == ("pending", [])
    with pytest.raises(AppError, match="no quote"):
        memories.accept(memory)


@pytest.mark.parametrize(
    ("text", "is_link"),
    [
        ("See [[Tea]].", True),
        ("~~~\n[[Tea]]\n~~~", False),
        ("~~~\n```\n~~~\n[[Tea]]\n```\n```", True),
        ("```\n[[Tea]]", False),
        ("``[[Tea]]``", False),
        ("\\[[Tea]]", False),
    ],
)
def test_memories_notes_and_the_page_agree_on_what_is_a_link(text, is_link):
    page = markdown.render(text, {"[[Tea]]": markdown.Link("Tea", "/tea")})
    assert [bool(wikilinks.find_links(text)), bool(syntax.find_links(text)), "/tea" in page] == [is_link] * 3


@pytest.mark.parametrize(("link", "title"), [("[[C# tips]]", "C# tips"), ("[[C#tips]]", "C")])
def test_a_hash_before_a_space_is_part_of_a_memorys_title(space, link, title):
    for each in ("C", "C# tips"):
        make.memory(space, f"On {each}", title=each)
    assert make.memory(space, f"See {link}").outgoing.get().target.title == title


def test_a_link_is_a_relation_while_both_title_and_link_stand(space, outsider):
    make.memory(outsider, "theirs", title="Kettle")
    linking = make.memory(space, "See [[kettle|it]] and `[[Code]]`", title="Tea")
    make.memory(space, "not linked", title="Code")
    assert not linking.outgoing.exists()
    kettle = make.memory(space, "Boils", title="Kettle")
    assert linking.outgoing.get().target == kettle
    memories.edit(linking, Wording("Tea", "No link now", "concept"), 1)
    assert not linking.outgoing.exists()


def test_a_link_follows_its_memory_through_renames(space):
    kettle, linking = make.memory(space, "Boils", title="Kettle"), make.memory(space, "See [[Kettle]]", title="Tea")
    for revision, title in enumerate(["Pot", "Urn"], 1):
        memories.edit(kettle, Wording(title, "Boils", "concept"), revision)
    linking = memories.edit(linking, Wording("Tea", "Do see [[Kettle]]", "concept"), 1)
    make.memory(space, "Another thing", title="Kettle")
    assert linking.outgoing.get().target == kettle
    assert wikilinks.build_page_links(linking)["[[Kettle]]"].url == make.url("memory", space, kettle)
    assert "Do see [[urn|Kettle]]" in render_memory(linking, {kettle.pk: "urn"})


def related(memory):
    return {(each.source.title, each.target.title) for each in relations.list_memory_relations(memory)}


def test_a_merge_keeps_links_both_ways_and_restoring_takes_it_all_back(space):
    make.memory(space, "Boils", title="Kettle")
    kept, duplicate = make.memory(space, "At four", title="Tea"), make.memory(space, "Use [[Kettle]]", title="Teatime")
    make.memory(space, "With [[Teatime]]", title="Cake")
    memories.merge(duplicate, kept)
    assert related(kept) == {("Tea", "Kettle"), ("Cake", "Tea")}
    assert memories.restore(duplicate).status == "accepted"
    assert (related(kept), kept.record.citations.count()) == (set(), 1)
    assert related(duplicate) == {("Teatime", "Kettle"), ("Cake", "Teatime")}


def test_links_and_repeats_follow_a_chain_of_merges_and_its_undoing(space):
    first, second, third = (make.memory(space, title, title) for title in ("First", "Second", "Third"))
    linking = make.memory(space, "See [[First]]")
    memories.merge(first, second)
    memories.merge(second, third)
    assert (linking.outgoing.get().target, make.pending(space, "First", "First")) == (third, third)
    memories.restore(second)
    assert (linking.outgoing.get().target, make.pending(space, "First", "First")) == (second, second)


def test_restoring_never_confirms_what_the_owner_had_not(space):
    rejected = memories.archive(make.pending(space, "Rejected"))
    undone = memories.archive(memories.reopen(make.memory(space, "Confirmed, undone, rejected")))
    retired = memories.archive(make.memory(space, "Retired"))
    assert [memories.restore(each).status for each in (rejected, undone, retired)] == ["pending", "pending", "accepted"]


@pytest.mark.parametrize(("title", "body"), [("t" * 161, "b"), ("t", "b" * 20_001), (" ", "b"), ("t", "a\0b")])
def test_bad_wording_is_refused(title, body):
    with pytest.raises(AppError):
        Wording(title, body, "concept").checked()


def test_the_owner_can_say_again_what_was_edited_away_but_an_agent_cannot(space):
    edited = memories.edit(make.memory(space, "Port 80", "Port"), Wording("Port", "Port 443", "concept"), 1)
    assert make.pending(space, "Port 80", "Port") == edited
    quotes = [make.quote(make.source(space, "Back to 80"))]
    assert memories.propose(space, Wording("Port", "Port 80", "concept"), quotes, Memory.Author.OWNER) != edited


def test_memories_are_not_alike_for_both_being_about_the_owner(space):
    peanuts = make.memory(space, "The owner is allergic to peanuts.")
    lisbon, again = (make.memory(space, f"The owner {words}.") for words in ("lives in Lisbon", "is allergic to nuts"))

    assert duplicates.find_duplicates(lisbon) == []
    assert [hit.record for hit in duplicates.find_duplicates(again)] == [peanuts.record]
