"""A change to one part of a memory leaves the others, whatever is confirmed, lifted, edited or deleted next."""

from datetime import timedelta

import pytest
from django.utils import timezone

from changes import services
from knowledge import memories
from knowledge.memories.deletion import delete_memory
from knowledge.memories.wording import Wording
from tests.changes.test_several_facts import remembered, replace, write
from tests.support import make

FACTS = "Invoices are kept for seven years. Logs go to Loki. Alerts go to PagerDuty."
LOGS, ALERTS = "Logs go to Loki.", "Alerts go to PagerDuty."
BOTH = "Alerts go to Opsgenie.\n(Otherwise as before: Logs go to Datadog; Invoices are kept for seven years)"


def choose(owner, memory, words, body):
    write(owner, memory, body, passage="words", words=words)
    return memory.space.changes.latest("pk")


def is_given(space, *words):
    brief = make.hook(space, "SessionStart", session=str(space.hook_events.count()))
    return [each in brief for each in words]


def test_two_parts_change_apart_and_either_can_be_lifted(owner, space):
    memory = make.rule(space, FACTS)
    first = choose(owner, memory, LOGS, "Logs go to Datadog.")
    assert 'value="52:75"' in owner.get(make.url("change_write", space, memory)).text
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


@pytest.mark.parametrize(("edited", "rest"), [(f"Tea is at four. {LOGS}", True), ("Tea is at four. Logs rot.", False)])
def test_a_change_follows_its_part_through_an_edit(owner, space, edited, rest):
    memory = make.rule(space, FACTS)
    choose(owner, memory, LOGS, "Logs go to Datadog.")
    memories.edit(memory, Wording("Notes", edited, "rule"), memory.revision, settles=False)
    assert is_given(space, "Datadog", "Tea", "Loki", "seven years") == [True, rest, False, False]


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
