from collections import Counter
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from changes import recall, services
from changes.copies.offers import find_copies
from changes.coverage.covers import RecordSpan
from changes.forms import ChangeForm
from chat import sessions
from chat.transcripts import save_as_source
from knowledge import memories, sources
from knowledge.memories import Wording
from spaces.lib.errors import AppError
from spaces.lib.times import parse_time
from spaces.search.embeddings import state
from spaces.services import set_chat_recall
from tests.support import make
from xingxi.review import decisions, inbox


def test_a_change_counts_once_confirmed_and_is_found_by_either_wording(space):
    memory = make.memory(space, "I live in Beijing")
    change = make.change(memory, "Moved to Chengdu", confirm=False)
    assert (make.recalled(space, "Beijing"), make.in_force(space, "Beijing")) == (["I live in Beijing"], [])
    services.accept(change)
    assert make.recalled(space, "Beijing") == []
    assert make.in_force(space, "Beijing") == make.in_force(space, "Chengdu") == ["Moved to Chengdu"]
    assert make.call(space, "knowledge_read", entryId=make.id_of(memory))["currentChange"]["state"] == "active"
    (passage,) = make.call(space, "source_search", query="Beijing")["passages"]
    assert passage["changes"][0]["body"] == "Moved to Chengdu"
    services.archive(change)
    assert (make.recalled(space, "Beijing"), make.passages(space, "Chengdu")) == ([memory.body], [])


def test_a_scheduled_change_takes_effect_at_its_moment_in_any_zone(space):
    change = make.change(make.memory(space, "Rent is 900"), "Rent is 950", "change", at=parse_time("2040-03-01T00:00"))
    with time_machine.travel(parse_time("2040-02-29T15:59:59Z"), tick=False):
        assert (make.state(change), make.recalled(space, "rent")) == ("scheduled", ["Rent is 900"])
    with time_machine.travel(parse_time("2040-02-29T11:00:00-05:00"), tick=False):
        assert (make.state(change), make.recalled(space, "rent")) == ("active", [])


def test_as_of_answers_what_was_true_then_as_known_now(space):
    make.change(make.memory(space, "Home is Beijing"), "Home is Chengdu", "change", at=parse_time("2024-06-01"))
    make.change(make.memory(space, "Home has a lift"), "Home never had a lift")
    make.said(space, "Home at last", at=parse_time("2024-07-01"))
    then = {"asOf": "2024-01-01"}
    assert (make.recalled(space, "home", **then), make.quotes(space, "home", **then)) == (["Home is Beijing"], [])
    assert make.in_force(space, "home", **then) == ["Home never had a lift"]


def test_only_the_last_word_is_served_along_a_chain(space):
    first, second = make.said(space, "I live in Beijing"), make.said(space, "Moved to Shanghai")
    earlier = make.change(first, "Shanghai now", "change", evidence=second)
    make.change(second, "Chengdu now", "change")
    assert (make.state(earlier), make.in_force(space, "Beijing")) == ("superseded", ["Chengdu now"])


@pytest.mark.parametrize(
    ("settles", "state", "recalled"), [(None, "stale", 0), (False, "active", 0), (True, "archived", 1)]
)
def test_an_edit_brings_a_memory_back_only_on_the_owners_word(space, settles, state, recalled):
    memory = make.memory(space, "Port 80")
    change = make.change(memory, "It is 8080")
    memories.edit(memory, Wording("Port", "Port 8080", "concept"), 1, settles=settles)
    assert (make.state(change), len(make.recalled(space, "port"))) == (state, recalled)
    assert len(inbox.list_entries(space)) == (state == "stale")


def test_the_editor_asks_whether_the_edit_settles_the_change(owner, space):
    memory = make.memory(space, "Port 80")
    make.change(memory, "It is 8080")
    fields = {"title": "Port", "kind": "concept", "body": "Port 8080", "revision": 1}
    assert owner.post(make.url("memory_edit", space, memory), fields).status_code == 400
    owner.post(make.url("memory_edit", space, memory), fields | {"settles": "yes"})
    assert make.recalled(space, "port") == ["Port 8080"]


def test_switching_off_or_deleting_the_evidence_hides_the_text_but_keeps_the_target_out(owner, space):
    memory, evidence = make.memory(space, "Port 80"), make.said(space, "It is zebra")
    change = make.change(memory, "Zebra now", evidence=evidence)
    plain = make.change(make.memory(space, "Tea"), "Coffee")

    def check(state):
        assert (make.state(change), make.recalled(space, "port"), make.state(plain)) == (state, [], "active")
        shown = [
            owner.get(make.url(*page)).text
            for page in [
                ("change", space, change),
                ("changes", space),
                ("review", space),
                ("memory", space, memory),
                ("library", space),
            ]
        ]
        assert "zebra" not in str([shown, make.call(space, "memory_change_list"), make.in_force(space, "")]).lower()

    set_chat_recall(space, False)
    check("disabled")
    set_chat_recall(space, True)
    sessions.delete_session(evidence.session)
    check("unavailable")
    make.decision(space, [make.id_of(change)], "archived")
    assert make.recalled(space, "port") == ["Port 80"]
    decisions.undo(space, [make.id_of(change)])
    assert (make.recalled(space, "port"), len(inbox.list_entries(space))) == ([], 1)


def test_a_scheduled_change_that_loses_its_evidence_never_takes_effect(space):
    later = timezone.now() + timedelta(days=1)
    change = make.change(make.memory(space, "Rent is 900"), "Rent is 950", "change", at=later)
    sources.delete_source(change.evidence.source)
    assert make.recalled(space, "rent", asOf=later.isoformat()) == ["Rent is 900"]


def test_copies_are_offered_covered_and_outlast_the_deletion_of_the_target(space):
    message = make.said(space, "My office is in Leeds")
    memory, item = make.memory(space, "The office is in Leeds"), make.summary(message, "Works up north").items.get()
    make.memory(space, "The office cat is grey and sleeps all day")
    offered = {copy.record for copy in find_copies(space, RecordSpan(message.record))}
    assert offered >= {memory.record, item.record}
    save_as_source(message.session)
    change = make.change(message, "York", copies=[memory, item])
    assert make.call(space, "summary_recall", query="north")["items"] == []
    assert all(passage["changes"] for passage in make.call(space, "source_search", query="Leeds")["passages"])
    sessions.delete_session(message.session)
    assert (make.recalled(space, "Leeds"), make.in_force(space, "north")) == ([], [])
    services.archive(change)
    assert make.recalled(space, "Leeds") == [memory.body]


def test_the_assistants_words_are_neither_evidence_nor_target(space):
    memory, answer = make.memory(space, "Port 80"), make.said(space, "It is 8080", role="assistant")
    saved = save_as_source(answer.session)
    for target, evidence in [(memory, answer), (memory, saved), (answer, None), (make.pending(space, "Unsure"), None)]:
        with pytest.raises(AppError):
            make.change(target, "8080", evidence=evidence)


def test_an_agent_proposes_against_the_revision_that_it_read(space):
    message = make.said(space, "No, Tuesday")
    summary = make.summary(message, "Ships on Monday")
    proposal = {"kind": "conflict", "title": "Day", "body": "Tuesday"}
    proposal["source"] = {"kind": "conversation", "id": make.id_of(message), "quote": "Tuesday"}
    target = {"kind": "summary", "id": make.id_of(summary), "revision": 1, "position": 0}
    with pytest.raises(AppError, match="revision 1"):
        make.call(space, "memory_change_propose", **proposal, target=target | {"revision": 2})
    proposed = make.call(space, "memory_change_propose", **proposal, target=target)
    assert make.call(space, "memory_change_propose", **proposal, target=target) == proposed
    assert (proposed["state"], proposed["target"]) == ("pending", target)
    make.decision(space, [proposed["id"]], "accepted")
    (conflict,) = make.call(space, "summary_recall", query="Monday")["changes"]
    assert ("neither side is settled" in conflict["meaning"], conflict["otherSide"]) == (True, "Ships on Monday")


def test_recall_fills_its_limit_when_the_best_matches_are_retired(space):
    for number in range(3):
        make.memory(space, f"A long and rambling note, number {number}, that names the tide only once")
    best = [make.memory(space, f"tide tide {number}") for number in range(130)]
    make.change(best[0], "Gone", copies=best[1:])
    assert len(make.recalled(space, "tide", limit=3)) == 3


def test_a_pending_memory_becomes_a_change_of_its_like(owner, space):
    old, new = make.memory(space, "We release on Friday"), make.pending(space, "We release on Tuesday")
    assert [hit.record for hit in owner.get(make.url("review", space)).context["similar"]] == [old.record]
    card = owner.post(make.url("memory_as_change", space, new), {"other": make.id_of(old)}, follow=True)
    owner.post(make.url("change_accept", space, card.context["change"]))
    assert (make.recalled(space, "release"), make.in_force(space, "Friday")) == ([], ["We release on Tuesday"])


def test_changing_a_copy_supersedes_the_change_that_covers_it(space):
    memory = make.memory(space, "Lives in Beijing")
    make.change(make.said(space, "I live in Beijing"), "Shanghai now", "change", copies=[memory])
    make.change(memory, "Chengdu now", "change")
    assert make.in_force(space, "Beijing") == ["Chengdu now"]


@pytest.mark.parametrize("ticked", [False, True])
def test_correcting_a_longer_message_leaves_a_change_that_quotes_it_to_the_owner(space, ticked):
    memory, message = make.memory(space, "Lives in Beijing"), make.said(space, "I moved to Shanghai. My cat is three.")
    moved = make.change(memory, "Shanghai now", "change", evidence=message)
    assert "Shanghai now" in [copy.text for copy in find_copies(space, RecordSpan(message.record))]
    make.change(message, "The cat is four", copies=[memory] * ticked)
    assert make.state(moved) == ("superseded" if ticked else "active")


def test_a_backdated_change_outranks_a_correction_but_not_a_later_change(space):
    memory = make.memory(space, "Home is Beijing")
    make.change(memory, "Home is Shanghai")
    make.change(memory, "Home is Chengdu", "change", at=parse_time("2024-01-01"))
    make.change(memory, "Home is Wuhan", "change", at=parse_time("2020-01-01"))
    assert make.in_force(space, "home") == ["Home is Chengdu"]
    assert make.in_force(space, "home", asOf="2022-01-01") == ["Home is Wuhan"]


def test_undoing_twice_confirms_nothing(space):
    change = make.change(make.memory(space, "Port 80"), "8080")
    for _ in range(2):
        decisions.undo(space, [make.id_of(change)])
    assert make.state(change) == "pending"


def test_what_was_changed_after_a_merge_stays_changed_when_that_is_undone(space):
    swim, again = make.memory(space, "I swim at Kirkstall on Fridays"), make.memory(space, "Fridays: swim at Kirkstall")
    other = make.memory(space, "My locker has a red key")
    for each in (swim, other):
        memories.merge(each, again)
    make.change(again, "I swim at Bramley on Mondays", "change")
    for each in (swim, other):
        memories.restore(memories.reload_memory(each))
    assert (make.recalled(space, "Kirkstall"), make.recalled(space, "locker")) == ([], ["My locker has a red key"])


def test_a_merge_cannot_shed_a_scheduled_change(space):
    rent, again = make.memory(space, "Rent is 900"), make.memory(space, "The rent is 900")
    make.change(rent, "950", "change", at=timezone.now() + timedelta(days=1))
    memories.merge(rent, again)
    assert make.recalled(space, "rent") == ["The rent is 900"]
    assert make.recalled(space, "rent", asOf=(timezone.now() + timedelta(days=2)).isoformat()) == []


def test_the_delete_dialog_lists_the_changes_that_cite_a_source(owner, space):
    change = make.change(make.memory(space, "Port 80"), "8080")
    assert make.url("change", space, change) in owner.get(make.url("source_delete", space, change.evidence)).text


def test_one_recall_reads_its_settings_once_and_the_search_page_searches_changes_once(owner, space, monkeypatch):
    make.change(make.memory(space, "Port 80"), "Port 8080")
    calls = Counter()
    for module, name in [(state, "get_choice"), (recall.Recall, "find_changes")]:
        original = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *given, own=original, **named: (calls.update([own.__name__]), own(*given, **named))[1]
        )
    make.recalled(space, "port")
    owner.get(make.url("search", space), {"q": "port"})
    assert calls == {"get_choice": 2, "find_changes": 2}


def test_a_typed_statement_is_not_shown_again_as_its_own_evidence(owner, space):
    typed = make.change(make.memory(space, "I live in Leeds"), "I moved to York")
    page = owner.get(make.url("change", space, typed)).text.partition("</h1>")[2]
    assert page.count("I moved to York") == 1
    assert make.url("source", space, typed.evidence) in page
    quoting = make.change(make.memory(space, "Rent is 900"), "Rent is 950", evidence=make.said(space, "Rent is 950"))
    assert "<mark>Rent is 950</mark>" in owner.get(make.url("change", space, quoting)).text
    assert "<s>I live in Leeds</s>" in owner.get(make.url("search", space), {"q": "Leeds"}).text


@pytest.mark.parametrize("holder", ["message", "memory"])
def test_changing_a_changes_statement_where_it_is_said_again_supersedes_it(space, holder):
    first = make.change(make.said(space, "My laptop is a ThinkPad."), statement := "My laptop is a MacBook.", "change")
    if holder == "message":
        target = make.said(space, statement)
    else:
        quote = make.quote(first.evidence.source)
        target, _is_new = memories.write(space, Wording("Laptop", statement, "concept"), quote, confirm=True)
    second = make.change(target, "My laptop is a Framework.", "change")
    assert [each["body"] for each in make.call(space, "recall", query="ThinkPad")["changes"]] == [
        "My laptop is a Framework."
    ]
    services.archive(second)
    assert make.state(first) == "active"


def test_a_change_dated_today_follows_one_made_earlier_today(space):
    memory = make.memory(space, "My desk is in building Alder.")
    make.change(memory, "My desk is in building Birch.", "change")
    fields = {"kind": "change", "body": "Cedar", "revision": 1, "effective_at": str(timezone.localdate())}
    statement = ChangeForm(fields).statement()
    assert make.state(make.change(memory, statement.body, "change", at=statement.effective_at)) == "active"


def test_an_explanation_is_current_again_when_its_fact_returns(space):
    memory = make.memory(space, "The budget is 30.")
    for amount in (40, 50, 40):
        make.change(memory, f"The budget is {amount}.", "change")
    warned = {each["text"]: "warning" in each for each in make.call(space, "recall", query="budget")["items"]}
    assert warned["The budget is 40."] is False


@pytest.mark.parametrize("door", ["page", "tool"])
def test_correcting_a_change_of_fact_leaves_what_was_true_before_it(owner, space, door):
    with time_machine.travel(timezone.now() - timedelta(days=60)):
        memory = make.memory(space, "I live in Hangzhou.")
    moved = make.change(memory, "I live in Xiamen.", "change", at=timezone.now() - timedelta(days=9))
    said = {"title": "Home", "body": "I live in Quanzhou."}
    if door == "page":
        owner.post(make.url("change_write", space, memory), said | {"kind": "correction", "confirm": 1, "revision": 1})
    else:
        how = {"replaces": make.id_of(moved), "how": "correction"}
        made = make.call(space, "remember", **said, kind="concept", quote=said["body"], **how)
        services.accept(space.changes.get(record__uuid=made["id"]))
    earlier = (timezone.now() - timedelta(days=30)).isoformat()
    assert make.recalled(space, "live", asOf=earlier) == ["I live in Hangzhou."]
    assert (make.in_force(space, "live"), make.in_force(space, "live", asOf=earlier)) == ([said["body"]], [])
    assert "does not stand" in make.call(space, "memory_change_read", changeId=make.id_of(moved))["meaning"]
    correction = space.changes.latest("pk")
    assert "which was wrong" in make.call(space, "memory_change_read", changeId=make.id_of(correction))["meaning"]
    assert "<strong>It was wrong</strong>" in owner.get(make.url("change", space, correction)).text
