"""A change retires the clause that it is about, wherever that is said, and has the same effects by every door."""

import re
from html import unescape
from io import StringIO

import pytest
from django.core.management import call_command

from changes import editor, services
from changes.copies.offers import find_copies
from changes.coverage import repeats
from changes.coverage.covers import RecordSpan
from changes.state.states import resolve_superseded
from knowledge import memories
from knowledge.memories.wording import Wording
from spaces.lib.errors import AppError
from tests.changes.doors import DOORS, confirm
from tests.support import make

TWO_FACTS = [
    ("I live in Leeds and I am allergic to peanuts.", "I live in York", "I am allergic to peanuts."),
    ("I am allergic to peanuts, and I live in Leeds.", "I moved to York", "I am allergic to peanuts"),
    ("I live in Leeds and I work in Leeds.", "I live in York now", "I work in Leeds."),
    ("我住在杭州，对花生过敏。", "我住在约克", "对花生过敏。"),
    ("我现在对花生过敏，住在杭州。", "我现在搬到约克了", "我现在对花生过敏"),
]


def remembered(message, body=None):
    wording = Wording("About me", body or message.body, "concept")
    return memories.write(message.record.space, wording, make.quote(message), confirm=True)[0]


def replace(space, old, body):
    """Propose a change as an agent does."""
    make.source(space, body, "Told")
    make.call(space, "remember", title=body, body=body, kind="concept", quote=body, replaces=make.id_of(old))
    return space.changes.latest("pk")


def ticked_in(page):
    return [unescape(value) for value in re.findall(r'name="copy" value="([^"]+)" checked', page.text)]


def write(owner, target, body, **choice):
    """Choose a passage in the form, and confirm with the ticks that it then shows."""
    space = target.record.space
    copies = ticked_in(owner.get(make.url("copy_list", space, target), choice))
    fields = {"kind": "change", "body": body, "revision": target.record.current.number, "confirm": 1, "only": 1}
    assert owner.post(make.url("change_write", space, target), fields | choice | {"copy": copies}).status_code == 302


@pytest.mark.parametrize("door", DOORS)
def test_every_door_retires_the_message_that_a_replaced_memory_quotes(owner, space, door):
    memory = remembered(make.said(space, "Receipts are kept in Backblaze"))
    make.said(space, "Tea is at four. Receipts are kept in Backblaze.")
    confirm(owner, replace(space, memory, "Receipts are kept in Dropbox"), door)
    assert make.quotes(space, "") == ["Tea is at four."]
    assert "Backblaze" not in str(make.found(space, "Where are receipts kept?"))


@pytest.mark.parametrize("door", DOORS)
def test_no_door_covers_a_copy_that_the_owner_unticked(owner, space, door):
    change = replace(space, remembered(make.said(space, "Rent is 900")), "Rent is 950")
    editor.set_copies(change, [])
    confirm(owner, change, door)
    assert make.quotes(space, "rent") == ["Rent is 900"]


@pytest.mark.parametrize(("said", "new", "rest"), TWO_FACTS)
@pytest.mark.parametrize("through", ["message", "memory"])
def test_an_agents_change_leaves_the_other_fact(space, said, new, rest, through):
    message = make.said(space, said)
    services.accept(replace(space, message if through == "message" else remembered(message), new))
    assert make.quotes(space, "") == [rest]
    assert ("said", rest) in make.found(space, rest)


def test_a_memory_of_a_whole_message_goes_with_the_clause_and_its_other_fact_can_be_remembered_again(space):
    remembered(message := make.said(space, "I live in Leeds and I am allergic to peanuts."))
    services.accept(replace(space, message, "I live in York"))
    assert (make.recalled(space, ""), make.quotes(space, "")) == ([], ["I am allergic to peanuts."])
    assert repeats.find_repeated_changes(space, "Allergic to peanuts") == []
    assert repeats.find_repeated_changes(space, "Lives in Leeds")


@pytest.mark.parametrize(
    ("said", "old", "rest"),
    [
        ("I live in Leeds and I am allergic to peanuts.", "I live in Leeds", "I am allergic to peanuts."),
        ("我住在杭州，对花生过敏。", "我住在杭州", "对花生过敏。"),
    ],
)
@pytest.mark.parametrize("through", ["message", "copy", "memory", "reworded memory"])
def test_the_form_leaves_the_other_fact(owner, space, said, old, rest, through):
    target = message = make.said(space, said)
    if through != "message":
        target = make.memory(space, old) if through == "copy" else remembered(message, through != "memory" and old)
    choice = {"passage": f"0:{len(old)}"} if through in ("message", "memory") else {}
    form = owner.get(make.url("change_write", space, target))
    assert (f'name="passage" value="0:{len(old)}"' in form.text) == bool(choice)
    write(owner, target, "York", **choice)
    assert make.quotes(space, "") == [rest]


def test_any_words_can_be_chosen_in_the_form_or_on_the_card(owner, space):
    write(owner, make.said(space, "Lunch on Friday with Ann"), "On Monday", passage="words", words="Lunch on Friday")
    change = make.change(make.said(space, "Dinner at six with Bob"), "At seven", confirm=False)
    owner.post(make.url("change_accept", space, change), {"only": 1, "passage": "words", "words": "Dinner at six"})
    assert sorted(make.quotes(space, "")) == ["with Ann", "with Bob"]


def test_words_that_the_message_lacks_are_refused(owner, space):
    fields = {"kind": "change", "body": "New", "revision": 1, "passage": "words", "words": "Tea"}
    owner.post(make.url("change_write", space, make.said(space, "Lunch on Friday")), fields)
    assert not space.changes.exists()


def test_the_words_of_a_search_are_offered_as_a_copy(space):
    make.said(space, "Lunch on Friday with Ann")
    copies = find_copies(space, RecordSpan(make.memory(space, "午饭在周五").record), find="Lunch on Friday")
    assert [copy.text for copy in copies] == ["Lunch on Friday with Ann", "Lunch on Friday"]


def test_several_passages_of_one_message_are_covered_and_lifted(owner, space):
    message = make.said(space, "I work at Acme. The weather is fine. Acme is my employer.")
    write(owner, message, "I work at Globex", passage="0:15")
    assert (make.quotes(space, "Acme"), make.quotes(space, "weather")) == ([], ["The weather is fine."])
    owner.post(make.url("change_copies", space, space.changes.get()))
    assert make.quotes(space, "Acme") == ["The weather is fine. Acme is my employer."]


def test_a_change_to_a_second_passage_supersedes_the_one_that_covered_it(space):
    message = make.said(space, "I work at Acme. Acme is my employer.")
    make.change(message, "I work at Globex", "change", passage="I work at Acme.")
    make.change(message, "I work at Initech", "change", passage="Acme is my employer.")
    assert make.in_force(space, "work") == ["I work at Initech"]


@pytest.mark.parametrize("door", ["form", *DOORS])
def test_a_further_change_finds_the_copies_of_the_one_before(owner, space, door):
    memory = make.memory(space, "I work at Acme")
    first = make.change(memory, "I work at Globex", "change")
    make.said(space, "I work at Globex and I keep bees.")
    make.memory(space, "I work at Globex.")
    if door == "form":
        write(owner, memory, "I work at Initech")
    else:
        confirm(owner, replace(space, first, "I work at Initech"), door)
    assert (make.recalled(space, ""), make.quotes(space, "")) == ([], ["I keep bees."])
    assert make.in_force(space, "Globex") == ["I work at Initech"]


def test_a_return_to_an_earlier_statement_does_not_retire_what_says_it_again(space):
    memory = make.memory(space, "I work at Acme")
    make.change(memory, "I work at Globex", "change")
    make.said(space, "I work at Acme")
    make.change(memory, "I work at Acme", "change")
    assert make.quotes(space, "Acme") == ["I work at Acme"]


def test_the_terminal_shows_what_a_change_will_also_retire(space):
    change = replace(space, remembered(make.said(space, "Our rent is 900"), "Rent: 900"), "Rent is 950")
    call_command("review", "show", make.id_of(change), "--space", str(space.uuid), stdout=(output := StringIO()))
    assert re.search(r"Also retires\W+Our rent is 900", output.getvalue())


def test_an_agents_change_that_resembles_no_clause_waits_for_the_owners_choice(owner, space):
    said = "I use Neovim, my laptop is a ThinkPad, and my desk is on the third floor."
    change = replace(space, make.said(space, said), "Switched to a MacBook")
    with pytest.raises(AppError, match="Choose the part"):
        call_command("review", "accept", "--all", "--space", str(space.uuid), stdout=StringIO(), stderr=StringIO())
    card = owner.get(make.url("review", space)).text
    assert "says several things" in card
    assert not re.search(r'name="passage"[^>]* checked', card)
    owner.post(make.url("change_accept", space, change), {"only": 1, "passage": "14:37"})
    assert sorted(make.quotes(space, "Neovim desk ThinkPad")) == ["I use Neovim", "my desk is on the third floor."]


def test_a_line_of_three_leads_to_its_last_change_from_any_of_them(space):
    first, second, third = (make.memory(space, f"Topic {word}") for word in ("one", "two", "three"))
    line = [
        make.change(first, "Topic four"),
        make.change(second, "Topic five", copies=[first]),
        make.change(third, "Topic six", copies=[second]),
    ]
    holding = resolve_superseded(space, [change.pk for change in line[:2]])
    assert [each.body for each in holding.values()] == ["Topic six", "Topic six"]


@pytest.mark.parametrize("kind", ["change", "correction"])
def test_the_same_change_from_two_tabs_is_one(owner, space, kind):
    memory = make.memory(space, "I work at Acme")
    for _tab in range(2):
        write(owner, memory, "I work at Globex", kind=kind, seen="")
    assert space.changes.count() == 1
