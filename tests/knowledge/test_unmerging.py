"""Undoing a merge takes back what it gave and nothing else, from the memory's page or from Review."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F

from knowledge import memories, relations
from knowledge.memories import standing
from knowledge.models import Merge
from spaces.models import Event
from tests.support import make


@pytest.fixture(params=["memory page", "review"])
def undo(request, owner, space):
    def undo(duplicate):
        if request.param == "review":
            answer = owner.post(make.url("review_undo", space), {"id": f"{make.id_of(duplicate)}@memory@archived"})
        else:
            answer = owner.post(make.url("memory_restore", space, duplicate))
        assert answer.status_code == 302

    return undo


@pytest.fixture
def four(space):
    return [make.memory(space, body) for body in ("Alder", "Birch", "Cedar", "Damson")]


def quotes(memory):
    return sorted(memory.record.citations.values_list("quote", flat=True))


def standing_titles(space):
    return sorted(memory.title for memory in space.memories.accepted().filter(is_standing=True))


def related(memory):
    return [(each.source.title, each.target.title) for each in relations.list_memory_relations(memory)]


def test_what_went_down_a_chain_is_taken_from_all_of_it(space, four, undo):
    a, b, c, d = four
    relations.draw(a, d, "depends_on")
    standing.make_standing(a)
    memories.merge(a, b)
    memories.merge(b, c)
    assert (related(c), standing_titles(space)) == ([("Cedar", "Damson")], ["Cedar"])
    undo(a)
    assert (quotes(b), quotes(c), related(c)) == (["Birch"], ["Birch", "Cedar"], [])
    assert not any(memories.reload_memory(each).is_standing for each in (b, c))
    undo(b)
    assert quotes(c) == ["Cedar"]


def test_a_relation_is_taken_from_what_its_other_end_was_merged_into(four, undo):
    a, b, c, d = four
    relations.draw(a, c, "depends_on")
    memories.merge(a, b)
    memories.merge(c, d)
    undo(a)
    assert related(b) == []


@pytest.mark.parametrize("order", [1, -1])
def test_what_two_duplicates_gave_stays_until_both_are_undone(space, four, undo, order):
    a, other, c, d = four
    shared = make.quote(make.source(space, "Both"))
    for each in (a, d):
        memories.add_quote(each, shared)
        relations.draw(other, each, "depends_on")
        standing.make_standing(each, each.title.lower())
    for each in (a, d):
        memories.merge(each, c)
    first, last = [a, d][::order]
    undo(first)
    assert (quotes(c), related(c)) == (sorted(["Both", "Cedar", last.title]), [("Birch", "Cedar")])
    assert memories.reload_memory(c).standing_in == last.title.lower()
    undo(last)
    assert (quotes(c), related(c), memories.reload_memory(c).is_standing) == (["Cedar"], [], False)


def test_a_change_is_lifted_down_a_chain_but_not_while_another_duplicate_has_it(space, four, undo):
    a, b, c, d = four
    make.change(a, "Felled", copies=[d])
    for duplicate, kept in [(a, b), (d, b), (b, c)]:
        memories.merge(duplicate, kept)
    undo(a)
    assert make.recalled(space, "cedar") == []
    undo(d)
    assert make.recalled(space, "cedar") == ["Cedar"]


@pytest.mark.parametrize("when", ["before", "after"])
def test_what_the_owner_gave_the_kept_memory_stays(space, four, undo, when):
    a, b, *_others = four
    quote = make.quote(make.source(space, "Both"))
    memories.add_quote(a, quote)
    standing.make_standing(a)
    if when == "after":
        memories.merge(a, b)
    memories.add_quote(b, quote)
    standing.make_standing(b)
    if when == "before":
        memories.merge(a, b)
    undo(a)
    assert (quotes(b), memories.reload_memory(b).is_standing) == (["Birch", "Both"], True)


def test_a_suggestion_to_be_standing_is_taken_back(space, undo):
    duplicate, kept = make.pending(space, "Alder"), make.pending(space, "Birch")
    standing.suggest(duplicate)
    memories.merge(duplicate, kept)
    assert memories.reload_memory(kept).standing_suggested
    undo(duplicate)
    assert not memories.reload_memory(kept).standing_suggested


def test_the_upgrade_finds_which_stored_merges_gave_the_mark(space, four):
    a, b, c, d = four
    for each in (a, c, d):
        standing.make_standing(each)
    Event.objects.update(at=F("at") - timedelta(seconds=5))
    memories.merge(a, b)
    memories.merge(c, d)
    Merge.objects.update(gave_standing=False)
    import_module("knowledge.migrations.0019_merge_standing").note_given_standing(apps, None)
    for each in (a, c):
        memories.restore(each)
    assert standing_titles(space) == ["Alder", "Cedar", "Damson"]


def test_a_tick_passes_to_a_confirmed_memory_with_the_merge_and_back(owner, space, undo):
    duplicate, kept = make.pending(space, "Alder"), make.memory(space, "Birch")
    owner.post(make.url("memory_merge", space, duplicate), {"other": make.id_of(kept), "always": "1"})
    assert standing_titles(space) == ["Birch"]
    undo(duplicate)
    assert standing_titles(space) == []


@pytest.mark.parametrize(("box", "expected"), [({}, ["Birch"]), ({"was_always": "1"}, [])])
def test_a_tick_waits_on_a_pending_memory_unless_it_is_taken_off_there(owner, space, box, expected):
    duplicate, kept = make.pending(space, "Alder"), make.pending(space, "Birch")
    owner.post(make.url("memory_merge", space, duplicate), {"other": make.id_of(kept), "always": "1"})
    assert standing.find_standing(space).memories == []
    owner.post(make.url("review_decide", space), {"id": make.id_of(kept), "accept": "1", **box})
    assert standing_titles(space) == expected
