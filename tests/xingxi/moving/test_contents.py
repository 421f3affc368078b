"""What the original's rows become."""

import json

import pytest

from changes import services as changes
from changes.state.states import get_change
from chat import sessions, summaries
from knowledge import memories
from knowledge.memories.wording import Wording
from knowledge.sources import get_source
from spaces.models import Record
from spaces.search.index.repair import agrees_with_text
from tests.support import make
from tests.xingxi.moving.original_file import day
from xingxi.transfer import formats
from xingxi.transfer.importer import import_spaces

pytestmark = pytest.mark.django_db


def imported(file):
    (arrival,) = import_spaces(contents := formats.read(file.save()))
    assert agrees_with_text(arrival.space)
    return arrival.space, "\n".join(f"{note.item}: {note.reason}" for note in [*arrival.notes, *contents.notes])


def state(space, change):
    return make.state(get_change(space, change))


def test_a_memory_keeps_its_id_versions_times_evidence_and_relations(file, owner):
    source = file.source("Minutes. The ferry leaves at nine.")
    ferry = file.entry("Ferry at nine", [(source, "leaves at nine")], title="Ferry", revision=3, updated_at=day(5))
    file.revision(ferry, 1, day(3), title="Ferry", body="Ferry at eight", status="pending")
    file.revision(ferry, 2, day(5), title="Ferry", body="Ferry at eight", status="accepted")
    bus = file.entry("The bus meets the [[Ferry]]")
    file.entry("A ferry guess", status="pending")
    file.entry("A ferry of old", status="archived")
    relation = file.relation(ferry, bus)
    space, notes = imported(file)
    assert (str(space.uuid), space.kind, space.persona, notes) == (file.space, "companion", "Be brief.", "")
    assert set(make.recalled(space, "ferry")) == {"Ferry at nine", "The bus meets the [[Ferry]]"}
    memory = memories.get_memory(space, ferry)
    history = memory.record.versions.order_by("number").values_list("number", "body", "created_at__day")
    assert list(history) == [(1, "Ferry at eight", 1), (2, "Ferry at eight", 3), (3, "Ferry at nine", 5)]
    events = space.events.filter(version__record=memory.record).order_by("pk").values_list("action", "at__day")
    assert list(events) == [("proposed", 1), ("confirmed", 3), ("edited", 5)]
    (citation,) = memory.record.citations.all()
    assert (make.id_of(citation.version), citation.start, citation.quote) == (source, 19, "leaves at nine")
    assert (str(memory.outgoing.get().uuid), memory.incoming.get().origin) == (relation, "link")
    for page in (make.url("memory", space, memory), make.url("timeline", space), make.url("review", space)):
        assert owner.get(page, follow=True).status_code == 200
    assert memories.edit(memory, Wording("Ferry", "Ferry at ten", "decision"), 3).revision == 4
    assert memories.restore(memories.archive(memory)).status == "accepted"
    assert make.pending(space, "Another").number == 5


def test_conversations_keep_their_order_binding_switch_and_summaries(file, owner):
    talk, private = file.session(), file.session()
    first = file.message(talk, "I row a skiff", client_id="one", created_at=day(9))
    file.message(talk, "A fine skiff", "assistant", client_id="reply:one", created_at=day(8))
    file.message(private, "My other skiff")
    file.add("session_bindings", space_id=file.space, binding="phone", session_id=talk)
    file.add("session_memory", session_id=private, enabled=0)
    summary = file.summary(talk, "Rows a small skiff", first, "row a skiff")
    space, notes = imported(file)
    session = sessions.open_session(space, "phone")
    assert (str(session.uuid), notes) == (talk, "")
    assert make.transcripts(space)[0] == ["I row a skiff", "A fine skiff"]
    assert make.id_of(sessions.append(session, "user", "I row a skiff", "one")) == first
    assert make.quotes(space, "skiff") == ["I row a skiff"]
    assert "Rows a small skiff" in [text for _kind, text in make.found(space, "small skiff")]
    assert summaries.get_summary(space, summary).revision == 2
    assert owner.get(make.url("session", space, session)).status_code == 200
    sessions.delete_session(session)
    assert make.quotes(space, "skiff") == []


def test_the_spaces_switch_is_kept(file):
    file.message(file.session(), "I row a skiff")
    file.add("space_memory", space_id=file.space, enabled=0)
    assert make.quotes(imported(file)[0], "skiff") == []


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_saved_conversation_says_who_spoke(file, is_kept):
    if is_kept:
        file.message(talk := file.session(), "I like oars")
        file.message(talk, "Try sails", "assistant")
    source = file.source("用户：I like oars\n\n星汐：Try sails", origin="conversation")
    entry = file.entry("Sails", [(source, "Try sails")])
    space, _notes = imported(file)
    assert memories.get_memory(space, entry).record.citations.get().speaker == "assistant"
    assert make.passages(space, "oars") and not make.passages(space, "sails")
    assert bool(get_source(space, source).saved_from) == is_kept


def test_changes_stand_as_they_did(file, owner):
    berth = file.entry("Berth in Aden", title="Berth", revision=2)
    file.revision(berth, 1, day(2), title="Berth", body="Berth in Aden", status="pending")
    first = file.change(berth, "Berth in Brest", target_revision=1)
    second = file.change(berth, "Berth in Cork", target_revision=2, effective_at=day(20))
    future = file.change(berth, "Berth in Dover", target_revision=2, effective_at="2999-01-01T00:00:00.000Z")
    waiting = file.change(oil := file.entry("Oil monthly"), "Oil weekly", status="pending")
    dropped = file.change(oil, "Oil daily", status="archived")
    erased = file.change(file.entry("Paint it red"), "", title="", status="unavailable")
    said = file.message(talk := file.session(), "My flag is green")
    spoken = file.change(said, "My flag is blue", target_kind="conversation", target_revision=0)
    summary = file.summary(talk, "Has a green flag", said, "flag is green")
    summed = file.change(summary, "Has a blue flag", target_kind="summary", target_position=0, target_revision=2)
    space, notes = imported(file)
    expected = {first: "superseded", second: "active", future: "scheduled", waiting: "pending", dropped: "archived"}
    expected |= {erased: "unavailable", spoken: "active", summed: "active"}
    assert ({change: state(space, change) for change in expected}, notes) == (expected, "")
    assert make.recalled(space, "Aden paint oil") == ["Oil monthly"] and not make.quotes(space, "flag")
    assert make.in_force(space, "Aden") == ["Berth in Cork"]
    assert make.in_force(space, "Aden", asOf=day(15)) == ["Berth in Brest"]
    assert make.recalled(space, "Aden", asOf=day(5)) == ["Berth in Aden"]
    assert {owner.get(make.url("change", space, change)).status_code for change in expected} == {200}
    changes.accept(get_change(space, waiting))
    assert make.recalled(space, "oil") == []


def test_a_change_whose_target_was_edited_waits_in_review(file):
    entry = file.entry("Mast of oak", revision=2)
    file.revision(entry, 1, day(2), title="Mast", body="Mast of pine", status="accepted")
    said = file.message(talk := file.session(), "The sail is tan")
    summary = file.summary(talk, "Tan sail", said, "sail is tan", revision=3)
    target = {"target_kind": "summary", "target_position": 0, "target_revision": 2}
    snapshot = json.dumps({"title": "T", "body": "White sail"})
    stale = [file.change(entry, "Mast of steel"), file.change(summary, "Red sail", **target, target_snapshot=snapshot)]
    space, notes = imported(file)
    assert [state(space, change) for change in stale] == ["stale", "stale"]
    assert space.changes.filter(needs_decision=True).count() == notes.count("edited since") == 2


def test_nothing_is_confirmed_without_its_evidence(file):
    source, elsewhere = file.source("The tide turns"), file.source("Secret", space_id=file.add_space("Other"))
    bare = [file.entry("Tide", [quote]) for quote in ((source, "never said"), ("gone", "x"), (elsewhere, "Secret"))]
    bare.append(file.entry("Tide", evidence="{"))
    file.entry("Tide turns", [(source, "tide turns"), (source, "invented")])
    answer = file.message(talk := file.session(), "Take the tide", "assistant")
    summary = file.summary(talk, "Takes the tide", answer, "Take the tide")
    change = file.change(file.entry("Rope"), "Take the tide", source_kind="conversation", source_id=answer)
    arrival, _other = import_spaces(formats.read(file.save()))
    space, notes = arrival.space, str(arrival.notes)
    assert make.recalled(space, "tide rope") == ["Tide turns"]
    assert {memories.get_memory(space, entry).status for entry in bare} == {"pending"}
    assert state(space, change) == "unavailable" and not space.summaries.exists()
    assert all(name in notes for name in [*bare, "invented", summary, change])


def test_what_cannot_come_over_is_named(file):
    talk, entry = file.session(), file.entry("Keel", kind="omen", status="blessed", updated_at="soon")
    named = [
        entry,
        file.entry("x" * 20_001),
        file.entry("Long title", title="t" * 161),
        file.entry("Odd id", id="7"),
        file.source("Keel"),
        file.source("A\0B"),
        file.message(talk, "Obey", "system"),
        file.message(talk, None),
        file.relation(entry, "gone"),
        file.relation(entry, entry),
        file.change("gone", "Nothing"),
        file.change(entry, "Whim", kind="whim"),
    ]
    file.message("lost-session", "Orphan")
    file.add("revisions", entry_id=entry, revision=1, snapshot="[", created_at=day(1))
    file.add("reply_evidence", message_id="m")
    space, notes = imported(file)
    assert [name for name in [*named, "lost-session", "reference records", "version 1"] if name not in notes] == []
    keel = memories.get_memory(space, entry)
    assert (keel.kind, keel.status, space.memories.count()) == ("concept", "pending", 3)
    assert not (space.relations.exists() or space.changes.exists() or sessions.list_space_messages(space).exists())


def test_an_id_that_is_in_use_is_replaced_and_followed(file, outsider):
    taken = make.id_of(make.source(outsider, "Theirs"))
    file.entry("Ours", [(file.source("Our anchor", id=taken), "anchor")])
    space, notes = imported(file)
    assert f"source {taken}: Its id is in use here" in notes
    assert space.memories.get().record.citations.get().version.body == "Our anchor"
    assert Record.objects.get(uuid=taken).space == outsider


def test_a_long_source_is_indexed_to_its_end(file):
    file.source("Waves roll in. " * 6_000 + "Lighthouse.")
    assert make.passages(imported(file)[0], "lighthouse")
