"""Every kind of decision, by every door, passes the same checks and leaves an event."""

import re

import pytest

from changes import services as changes
from chat import summaries
from knowledge import memories, relations
from knowledge.memories import flags
from knowledge.memories.wording import Wording
from mcpbridge.pending import count_pending
from spaces.lib.errors import ForbiddenError
from spaces.models import Event
from spaces.models.actor import AGENT
from tests.support import make
from xingxi.review import decisions

KINDS = ["memory", "change", "summary", "relation", "flag"]


def reword(memory):
    memories.edit(memory, Wording(memory.title, "Edited since", memory.kind), 1)


def waiting(space, kind):
    """One pending item's id, and a way to alter what its card shows."""
    if kind == "memory":
        memory = make.pending(space, "Gulls nest here")
        return make.id_of(memory), lambda: reword(memory)
    if kind == "summary":
        summary = make.summary(make.said(space, "I might move"), "Moves", "pending")
        return make.id_of(summary), lambda: summaries.edit(summary, {0: "Stays"}, 1)
    memory = make.memory(space, "Gulls nest here")
    if kind == "change":
        change = make.change(memory, "Terns do", confirm=False)
        return make.id_of(change), lambda: (reword(memory), changes.carry(change))
    if kind == "flag":
        flags.raise_flag(memory, "wrong", "They are terns", AGENT)
        return make.id_of(memory), lambda: flags.raise_flag(memory, "wrong", "Or skuas", AGENT)
    relation = relations.draw(make.memory(space, "Ropes need care"), memory, "depends_on")
    relations.set_status(relation, "pending")
    return make.id_of(relation), lambda: reword(memory)


@pytest.mark.parametrize("kind", KINDS)
def test_what_changed_since_it_was_read_is_not_decided(owner, space, kind):
    item_id, alter = waiting(space, kind)
    page = owner.get(make.url("review", space)).text
    card = {"id": item_id, "revision": re.search(r'name="revision" value="(\d+)"', page)[1]}
    tick = {"id": re.search(r'type="checkbox" name="id" value="([^"]+)"', page)[1]}
    alter()
    for fields in (card, tick):
        assert "since you read it" in owner.post(make.url("review_decide", space), fields | {"accept": 1}).text
    assert count_pending(space) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_decision_and_its_undoing_are_on_the_timeline_with_who_made_them(owner, space, kind):
    item_id, _alter = waiting(space, kind)
    before = Event.objects.latest("pk").pk if Event.objects.exists() else 0
    owner.post(make.url("review_decide", space), {"id": item_id, "accept": 1})
    for _again in range(2):
        owner.post(make.url("review_undo", space), {"id": item_id})
    events = Event.objects.filter(pk__gt=before).order_by("pk").values_list("kind", "action", "actor_kind")
    assert list(events) == [(kind, "confirmed", "owner"), (kind, "reopened", "owner")]
    _day, event, title, url = owner.get(make.url("timeline", space)).context["rows"][0]
    assert (event.kind, bool(title), owner.get(url).status_code) == (kind, True, 200)


@pytest.mark.parametrize("kind", KINDS)
def test_an_agent_decides_nothing(space, kind):
    item_id, _alter = waiting(space, kind)
    assert "Only a person" in decisions.decide(space, {item_id: None}, "accepted", actor=AGENT).left[item_id]
    assert count_pending(space) == 1


def test_an_agent_neither_edits_nor_merges(space):
    memory, other = make.memory(space, "Gulls"), make.memory(space, "Terns")
    with pytest.raises(ForbiddenError):
        memories.edit(memory, Wording("T", "Skuas", "concept"), 1, actor=AGENT)
    with pytest.raises(ForbiddenError):
        memories.merge(memory, other, actor=AGENT)
    assert (memories.reload_memory(memory).status, other.record.citations.count()) == ("accepted", 1)


def test_an_agents_proposed_rule_is_confirmed_only_from_its_editor(owner, space):
    evidence = [{"sourceId": make.id_of(make.source(space, "Never push")), "quote": "Never push"}]
    rule = make.call(space, "memory_propose", title="Push", body="Never push", kind="rule", evidence=evidence)["id"]
    for door in (make.url("review_decide", space), make.url("memory_accept", space, rule)):
        assert "from its editor" in owner.post(door, {"id": rule, "accept": 1}).text
    fields = {"title": "Push", "body": "Never push", "kind": "concept", "quote": "Never push", "confirm": 1}
    assert "from its editor" in owner.post(make.url("memory_create", space, evidence[0]["sourceId"]), fields).text
    assert make.recalled(space, "push") == []
    owner.post(make.url("memory_edit", space, rule), fields | {"kind": "rule", "revision": 1})
    assert make.recalled(space, "push") == ["Never push"]


def test_a_memorys_own_page_confirms_only_the_version_that_it_showed(owner, space):
    memory = make.pending(space, "Gulls nest here")
    assert 'name="revision" value="1"' in owner.get(make.url("memory", space, memory)).text
    reword(memory)
    assert "since you read it" in owner.post(make.url("memory_accept", space, memory), {"revision": 1}).text
    assert make.recalled(space, "edited") == []


def test_a_change_confirmed_twice_is_undone_once(space):
    change = make.change(make.memory(space, "Port 80"), "Port 8080")
    changes.accept(change)
    changes.undo(change)
    assert (make.state(change), make.recalled(space, "port")) == ("pending", ["Port 80"])


def test_a_change_archived_twice_and_undone_twice_is_in_force_again(space):
    change = make.change(make.memory(space, "Port 80"), "Port 8080")
    for step in (changes.archive, changes.archive, changes.undo, changes.undo):
        step(change)
    assert make.state(change) == "active"


def decided(owner, space, item_id):
    page = owner.post(make.url("review_decide", space), {"id": item_id, "accept": 1}, follow=True)
    return {"id": page.context["undo"]}


@pytest.mark.parametrize("kind", ["change", "flag"])
def test_undo_does_not_reverse_a_later_decision(owner, space, kind):
    undo = decided(owner, space, waiting(space, kind)[0])
    changes.archive(space.changes.get()) if kind == "change" else memories.archive(space.memories.get())
    assert "decided elsewhere" in owner.post(make.url("review_undo", space), undo).text
    assert (make.in_force(space, ""), len(make.recalled(space, "gulls"))) == ([], kind == "change")


def test_undo_reopens_a_memory_that_has_been_flagged_since(owner, space):
    undo = decided(owner, space, make.id_of(memory := make.pending(space, "Gulls nest here")))
    flags.raise_flag(memory, "wrong", "", AGENT)
    owner.post(make.url("review_undo", space), undo)
    assert memories.reload_memory(memory).status == "pending"


def test_an_old_page_does_not_confirm_what_was_rejected_since(owner, space):
    memory = memories.archive(make.pending(space, "Gulls nest here"))
    fields = {"title": "T", "body": "Gulls", "kind": "concept", "revision": 1, "confirm": 1, "was": "pending"}
    for name in ("memory_accept", "memory_edit"):
        assert "decided elsewhere" in owner.post(make.url(name, space, memory), fields).text
    assert make.recalled(space, "gulls") == []
