"""A change to one part of a memory leaves the others, whatever is confirmed, lifted, edited or deleted next."""

from datetime import timedelta

import pytest
from django.utils import timezone

from changes import services
from knowledge import memories
from knowledge.memories import standing
from knowledge.memories.deletion import delete_memory
from knowledge.memories.wording import Wording
from knowledge.sources.services import delete_source
from spaces.models import Thread
from spaces.quotes import cite
from tests.changes.test_several_facts import remembered, replace, write
from tests.support import make
from xingxi.transfer.wiki.pages import render_memory

FACTS = "Invoices are kept for seven years. Logs go to Loki. Alerts go to PagerDuty."
LOGS, ALERTS = "Logs go to Loki.", "Alerts go to PagerDuty."
BOTH = "Alerts go to Opsgenie.\n(Otherwise as before: Logs go to Datadog; Invoices are kept for seven years)"


def choose(owner, memory, words, body):
    write(owner, memory, body, passage="words", words=words)
    return memory.record.space.changes.latest("pk")


def is_given(space, *words):
    brief = make.hook(space, "SessionStart", session=str(space.hook_events.count()))
    return [each in brief for each in words]


def test_two_parts_change_apart_and_either_can_be_lifted(owner, space):
    memory = make.rule(space, FACTS)
    first = choose(owner, memory, LOGS, "Logs go to Datadog.")
    form = owner.get(make.url("change_write", space, memory)).text
    assert 'value="52:75"' in form and "→ Logs go to Datadog." in form
    choose(owner, memory, ALERTS, "Alerts go to Opsgenie.")
    assert BOTH in make.in_force(space, "invoices")
    assert is_given(space, "seven years", "Datadog", "Opsgenie", "Loki", "PagerDuty") == [True] * 3 + [False] * 2
    services.archive(first)
    assert is_given(space, "seven years", "Loki", "Opsgenie", "Datadog", "PagerDuty") == [True] * 3 + [False] * 2


def test_a_change_that_waited_does_not_bring_back_what_changed_meanwhile(space):
    memory = make.rule(space, FACTS)
    waiting = [replace(space, memory, body) for body in ("Logs go to Datadog.", "Alerts go to Opsgenie.")]
    for change in waiting:
        services.accept(change)
    assert BOTH in make.in_force(space, "invoices")


@pytest.mark.parametrize(
    ("text", "words", "kept"),
    [
        ("I am allergic to shellfish, penicillin and latex.", "latex", "penicillin"),
        ("我对芒果、青霉素和花粉过敏", "花粉", "青霉素"),
    ],
)
def test_one_item_of_a_list_must_be_chosen_and_leaves_the_others(owner, space, text, words, kept):
    memory = remembered(make.said(space, text))
    form = owner.get(make.url("change_write", space, memory)).text
    assert 'value="words"' in form and "required checked" not in form
    choose(owner, memory, words, "No longer")
    (body,) = make.in_force(space, kept)
    assert (kept in body, words in body, make.quotes(space, words)) == (True, False, [])


def test_an_agents_change_that_names_no_part_waits_for_one_to_be_chosen(owner, space):
    replace(space, make.rule(space, FACTS), "We now use Splunk.")
    assert "says several things" in owner.get(make.url("review", space)).text


def test_the_rest_is_as_it_was_at_the_time_asked_about(space):
    memory = make.rule(space, FACTS)
    make.change(memory, "Logs go to Datadog.", "change", passage=LOGS)
    later = timezone.now() + timedelta(days=2)
    make.change(memory, "Alerts go to Opsgenie.", "change", passage=ALERTS, at=later)
    assert is_given(space, "PagerDuty", "Opsgenie") == [True, False]
    assert BOTH in make.in_force(space, "invoices", as_of=later + timedelta(days=1))


@pytest.mark.parametrize(
    ("logs", "settles", "in_force"),
    [
        (LOGS, False, 2),
        (LOGS, True, 2),
        ("Logs all go to Loki!", False, 2),
        ("", False, 2),
        ("Logs go to Datadog.", True, 1),
    ],
)
def test_each_change_follows_its_part_through_an_edit_that_settles_no_other(owner, space, logs, settles, in_force):
    memory = make.rule(space, FACTS)
    choose(owner, memory, LOGS, "Logs go to Datadog.")
    choose(owner, memory, ALERTS, "Alerts go to Opsgenie.")
    edited = Wording("Notes", f"Tea is at four. {FACTS.replace(LOGS, logs)}", "rule")
    memories.edit(memory, edited, memory.revision, settles=settles)
    assert [make.state(each) for each in space.changes.all()].count("active") == in_force
    assert is_given(space, "Tea", "seven years", "Datadog", "Opsgenie", "Loki", "PagerDuty") == [True] * 4 + [False] * 2


def test_what_an_edit_adds_beside_a_reworded_part_is_not_taken_for_it(owner, space):
    memory = make.rule(space, "The car is blue, and it is insured by Axa.")
    choose(owner, memory, "it is insured by Axa.", "It is insured by Zurich.")
    edited = Wording("Car", "The car is blue. Axa insured it in 2020. The spare key is in the shed.", "rule")
    memories.edit(memory, edited, memory.revision, settles=False)
    assert is_given(space, "blue", "Zurich", "spare key", "Axa", "2020") == [True] * 3 + [False] * 2


def test_a_change_to_a_message_leaves_the_rest_of_the_memory_that_quotes_it(owner, space):
    memory = remembered(message := make.said(space, FACTS))
    standing.make_standing(memory)
    choose(owner, message, LOGS, "Logs go to Datadog.")
    assert is_given(space, "seven years", "PagerDuty", "Datadog", "Loki") == [True] * 3 + [False]
    services.accept(replace(space, memory, "Alerts go to Opsgenie."))
    assert is_given(space, "seven years", "Opsgenie", "Datadog", "PagerDuty") == [True] * 3 + [False]


@pytest.mark.parametrize("kept", ["Our logs go to Loki. Tea is at four.", "Tea is at four."])
def test_a_merge_leaves_the_kept_memorys_own_facts(owner, space, kept):
    choose(owner, duplicate := make.rule(space, FACTS), LOGS, "Logs go to Datadog.")
    memories.merge(duplicate, make.rule(space, kept))
    assert is_given(space, "Tea", "Datadog", "Loki", "seven years") == [True, True, False, False]


def test_the_rest_keeps_its_title_and_outlasts_the_changes_evidence(owner, space):
    change = choose(owner, make.rule(space, FACTS, "North office"), LOGS, "Logs go to Datadog.")
    delete_source(change.evidence.source)
    assert is_given(space, "[old title: North office]", "still holds", "Datadog", "Loki") == [True, True, False, False]


@pytest.mark.parametrize("is_first", [True, False])
def test_the_rest_outlasts_a_change_whose_conversation_is_switched_off(owner, space, is_first):
    memory = make.rule(space, FACTS)
    said = make.said(space, "Alerts go to Opsgenie.")
    steps = [
        lambda: make.change(memory, "Alerts go to Opsgenie.", passage=ALERTS, evidence=said),
        lambda: choose(owner, memory, LOGS, "Logs go to Datadog."),
    ]
    for step in steps if is_first else reversed(steps):
        step()
    Thread.objects.update(recall_enabled=False)
    assert is_given(space, "seven years", "Datadog", "Opsgenie", "Loki", "PagerDuty") == [True] * 2 + [False] * 3
    recalled = str(make.call(space, "recall", query="invoices"))
    assert ("seven years" in recalled, "Opsgenie" in recalled) == (True, False)


def test_a_long_rest_is_recalled_to_its_end(owner, space):
    shelves = "\n".join(f"{number}. Shelf {number} holds the samples that were taken at sea." for number in range(1, 9))
    choose(owner, make.memory(space, f"{shelves}\nThe attic holds the otoliths."), "Shelf 2", "Shelf 20")
    assert "otoliths" in make.call(space, "recall", query="otoliths", kinds=["memory"])["changes"][0]["body"]


def test_the_rest_goes_with_its_memory(owner, space):
    memory = make.rule(space, FACTS)
    choose(owner, memory, LOGS, "Logs go to Datadog.")
    delete_memory(memory)
    assert make.in_force(space, "Datadog") == ["Logs go to Datadog."]


def test_a_cut_does_not_bare_a_password(owner, space):
    memory = make.rule(space, "Logs go to Loki. The admin password is Qv7mole42x")
    choose(owner, memory, "The admin password is", "Ask Ann")
    assert is_given(space, "Loki", "Qv7mole42x") == [True, False]


@pytest.mark.django_db(transaction=True)
def test_a_reply_is_given_the_rest_and_each_change(owner, space, model):
    memory = make.rule(space, FACTS, FACTS[:50])
    choose(owner, memory, LOGS, "Logs go to Datadog.")
    choose(owner, memory, ALERTS, "Alerts go to Opsgenie.")
    make.reply(space, "How long are invoices kept?")
    (kept,) = model.last_recalled["memories"]
    assert (kept["text"], kept["title"]) == ("Invoices are kept for seven years.", "")
    assert {each["text"] for each in model.last_recalled["changes"]} == {
        "Logs go to Datadog.",
        "Alerts go to Opsgenie.",
    }


@pytest.mark.parametrize(
    ("text", "new", "old"),
    [
        (
            "My daughter Ivy is 8 and goes to Hillcrest school, my son Max is 4, and my husband Joe is a plumber.",
            "Joe is a caretaker now, at Hillcrest school.",
            "my husband Joe is a plumber.",
        ),
        (
            "The job queue is RabbitMQ 3.12, and retries stop after five.",
            "The job queue is now SQS.",
            "The job queue is RabbitMQ 3.12",
        ),
    ],
)
def test_a_change_takes_no_clause_between_two_that_it_names_and_leaves_no_version(space, text, new, old):
    change = replace(space, make.rule(space, text), new)
    assert text[slice(*change.span)] == old


def test_a_change_to_a_clause_that_was_added_later_ticks_none_of_the_quote(space):
    memory = remembered(make.said(space, "年会在一月举行，预算每人五百。"))
    memories.edit(memory, Wording("年会", "年会在一月举行，主持人是小周，预算每人五百。", "concept"), memory.revision)
    make.change(memories.reload_memory(memory), "主持人换成小吴", passage="主持人是小周")
    assert make.quotes(space, "年会") == ["年会在一月举行，预算每人五百。"]


def test_a_merge_retires_the_old_fact_in_the_kept_memorys_message_until_it_is_undone(owner, space):
    choose(owner, duplicate := make.rule(space, FACTS), LOGS, "Logs go to Datadog.")
    kept = remembered(make.said(space, "Our logs go to Loki. Tea is at four."))
    cite(kept.record, [make.quote(make.said(space, "The kiln is hot."))])
    memories.merge(duplicate, kept)
    assert make.quotes(space, "kiln") == ["The kiln is hot."]
    assert make.quotes(space, "tea") == ["Tea is at four."]
    memories.restore(memories.reload_memory(duplicate))
    assert make.quotes(space, "tea") == ["Our logs go to Loki. Tea is at four."]


def test_a_chinese_clause_that_ends_in_a_month_is_offered_by_itself(owner, space):
    memory = make.rule(space, "团建在每年五月，地点是莫干山。")
    assert 'value="0:7"' in owner.get(make.url("change_write", space, memory)).text


def test_a_memory_with_no_words_is_replaced_whole(space):
    assert replace(space, make.memory(space, "+++"), "Use a tick").end is None


@pytest.mark.parametrize(
    ("other", "find", "offered"),
    [
        ("My flat is in Leeds, and my bike is red.", "Leeds", "My flat is in Leeds"),
        ("我住在利兹，每天骑车上班。", "利兹", "我住在利兹"),
    ],
)
def test_a_search_for_copies_offers_the_part_of_a_memory_that_it_finds(owner, space, other, find, offered):
    memory = make.rule(space, "I live in Leeds.")
    make.rule(space, other)
    copies = owner.get(make.url("copy_list", space, memory), {"find": find}).context["copies"]
    assert [each.text for each in copies if each.record.kind == "memory"] == [offered]


def test_a_part_of_another_memory_in_the_same_words_is_retired_too(owner, space):
    memory = make.rule(space, "I live in Leeds.")
    make.rule(space, "I live in Leeds, and my dog is Rex.")
    write(owner, memory, "I live in York.")
    assert is_given(space, "York", "Rex", "Leeds") == [True, True, False]


def test_the_rest_is_not_shown_as_the_change_once_that_has_lost_its_words(owner, space):
    memory = make.rule(space, FACTS)
    change = choose(owner, memory, LOGS, "Logs go to Datadog.")
    delete_source(change.evidence.source)
    assert "<b>Still holds</b> Invoices" in owner.get(make.url("memory", space, memory)).text
    assert "> Still holds: “Invoices" in render_memory(memories.reload_memory(memory), {})


@pytest.mark.parametrize("is_message", [False, True])
def test_the_rest_of_a_changed_memory_is_a_copy_of_what_says_the_same(owner, space, is_message):
    choose(owner, make.rule(space, FACTS), ALERTS, "Alerts go to Opsgenie.")
    write(owner, (make.said if is_message else make.rule)(space, LOGS), "Logs go to Datadog.")
    assert is_given(space, "seven years", "Opsgenie", "Datadog", "Loki") == [True, True, True, False]


def test_a_title_that_may_say_the_replaced_part_comes_as_the_old_one(owner, space):
    memory = make.memory(space, "I do not eat meat, and I avoid coffee", "Vegetarian")
    choose(owner, memory, "I do not eat meat", "I eat meat again.")
    assert "I eat meat again.\n(Otherwise as before: I avoid coffee [old title: Vegetarian])" in make.in_force(
        space, ""
    )


@pytest.mark.parametrize(
    ("first", "second", "third", "proposed"),
    [
        ("The gym opens at 6", "The gym opens at 7, and it is closed on Sundays.", "The gym opens at 8", 1),
        ("I live in Hove and I drive a Skoda", "I live in Bath and I drive a Kia", "I live in Leeds", 1),
        ("会议在北京，主持人是张伟", "会议在上海，主持人是李娜", "会议在广州", 1),
        ("The gym opens at 6", "The gym opens at 7. The gym is closed on Sundays.", "It opens at 8", 1),
        ("The gym opens at 6", "The gym opens at 7. Its password is Xk29qa77. Towels are free.", "It opens at 8", 1),
        ("健身房六点开门", "健身房七点开门，周日全天休息", "健身房八点开门", 1),
        ("The gym opens at 6", "The gym opens at 7, because the cleaners come early.", "The gym opens at 8", 0),
        ("We use Jest", "We use Vitest. Vitest needs a config file.", "We use Mocha", 0),
        ("The gym opens at 6", "The gym opens at 7. Towels are free.", "The gym opens at 8. Towels cost 2.", 0),
    ],
)
def test_the_other_fact_of_a_change_goes_to_review_when_the_next_takes_it(owner, space, first, second, third, proposed):
    memory = make.rule(space, first)
    for body in (second, third):
        write(owner, memory, body)
    waiting = list(space.memories.filter(status="pending"))
    assert len(waiting) == proposed
    for each in waiting:
        assert second.endswith(each.body)
        memories.accept(each)
        assert is_given(space, each.body, third, "out of date") == [True, True, False]
        assert "No longer stands" not in render_memory(each, {})


def test_a_later_change_takes_over_the_copies_of_a_part_that_an_edit_has_moved(space):
    memory = make.memory(space, FACTS)
    copy = make.said(space, "We ship everything to Loki.")
    first = make.change(memory, "Logs go to Datadog.", "change", passage=LOGS, copies=[copy])
    make.change(memory, "Logs go to Splunk.", "change", passage=LOGS)
    copy.record.covers.exclude(change=first).delete()
    memories.edit(memory, Wording(memory.title, f"These were agreed with the auditors. {FACTS}", memory.kind), 1)
    services.archive(first)
    assert make.quotes(space, "ship Loki") == []
