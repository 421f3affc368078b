"""The inbox moves on without waiting for the server, and what is stored is still what each key meant."""

import re
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from knowledge import memories
from knowledge.memories import Wording
from knowledge.models import Memory
from spaces.models import Event
from tests.browser.steps import click, press, settle, type_into, visit
from tests.support import make

DECISIONS = re.compile(r"/review/(decide|undo)/|/edit/")
CARDS = re.compile("/review/card/")


class Line:
    """Holds a page's requests to some routes, as a slow server would."""

    def __init__(self, page, routes):
        self.page, self.held, self.is_open = page, [], False
        page.route(routes, lambda route: route.continue_() if self.is_open else self.held.append(route))

    def next(self):
        return make.eventually(lambda: self.page.evaluate("true") and self.held).pop(0)

    def open(self):
        self.is_open = True
        while self.held:
            self.held.pop(0).continue_()


def statuses(items):
    stored = dict(Memory.objects.values_list("pk", "status"))
    return [stored[item.pk] for item in items]


def claims(space, note, count, kind="concept"):
    """In the order of the note. No two share a word, so that none is offered as a duplicate."""
    lines = [f"w{note}x{number}y." for number in range(count)]
    source = make.source(space, "\n".join(lines), f"Note {note}")
    return [memories.propose(space, Wording(line, line, kind), [make.quote(source, line)], "agent") for line in lines]


def open_inbox(page, space, count, query="?group=source"):
    """Opens it, and waits until so many cards have been fetched ahead."""
    fetched = set()
    page.on("requestfinished", lambda request: CARDS.search(request.url) and fetched.add(request.url))
    visit(page, "review", space, query=query)
    make.eventually(lambda: page.evaluate("true") and len(fetched) >= count)


def is_on(page, memory):
    """Asked once, with no waiting."""
    return page.locator(".card:not([aria-busy]) .claim").all_inner_texts() == [memory.title]


@pytest.fixture
def five(space):
    return claims(space, 0, 5)


@pytest.mark.parametrize(
    ("query", "count"), [("?group=source", 56), ("", 56), pytest.param("?group=source", 200, marks=pytest.mark.soak)]
)
def test_a_pile_is_judged_by_key_while_the_server_has_answered_none(page, space, query, count):
    notes = [claims(space, note, 8) for note in range(count // 8)][::-1]
    items = [item for note in notes for item in (note if query else note[::-1])]
    line, sent, fetched = Line(page, DECISIONS), [], set()
    page.on("request", lambda request: request.method == "POST" and sent.append(parse_qs(request.post_data)["id"][0]))
    page.on("requestfinished", lambda request: fetched.update(re.findall(r"card/.*item=([\w-]+)", request.url)))
    visit(page, "review", space, query=query)
    for number, item in enumerate(items):
        assert is_on(page, item), number
        # A reader takes longer over a card than the server does over the next few.
        ahead = {make.id_of(each) for each in items[number + 1 : number + 4]}
        make.eventually(lambda ahead=ahead: page.evaluate("true") and ahead <= fetched)
        page.keyboard.press("ar"[number % 3 == 0])
    assert (len(sent), set(statuses(items))) == (1, {"pending"})
    line.open()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible(timeout=120_000)
    assert sent == [make.id_of(item) for item in items]
    assert statuses(items) == ["accepted" if number % 3 else "archived" for number in range(count)]
    assert space.events.filter(action__in=[Event.Action.CONFIRMED, Event.Action.ARCHIVED]).count() == count
    press(page, "u")
    assert statuses(items[-2:]) == ["archived", "pending"]


def test_undo_goes_back_through_decisions_that_are_still_on_their_way(page, space, five):
    line = Line(page, DECISIONS)
    open_inbox(page, space, 4)
    page.keyboard.type("aaauu")
    assert is_on(page, five[1])
    page.keyboard.type("rsa")
    expect(page.locator("#undo")).to_contain_text(f"Confirm · {five[2].title}")
    line.open()
    settle(page)
    assert statuses(five) == ["accepted", "archived", "accepted", "pending", "pending"]
    assert list(space.memories.filter(is_standing=True)) == [five[2]]
    expect(page.locator("#waiting")).to_have_text("2")
    page.reload()
    assert is_on(page, five[3])
    press(page, "u")
    assert statuses(five)[2] == "pending"


def test_a_refusal_is_shown_moves_no_card_and_loses_nothing(page, space, five):
    line = Line(page, DECISIONS)
    open_inbox(page, space, 4)
    memories.edit(five[0], Wording("Reworded", "Reworded since", "concept"), 1)
    page.keyboard.type("saar")
    page.get_by_role("link", name="Library").click()
    line.open()
    expect(page.locator(".refusals")).to_contain_text("changed since you read it")
    settle(page)
    assert is_on(page, five[3])
    assert statuses(five) == ["pending", "accepted", "archived", "pending", "pending"]
    page.get_by_role("button", name="Open").click()
    settle(page)
    expect(page.locator(".claim")).to_have_text("Reworded")
    press(page, "a")
    assert memories.reload_memory(five[0]).is_standing


def test_undo_after_a_refusal_takes_back_no_other_decision(page, space, five):
    open_inbox(page, space, 4)
    press(page, "a")
    memories.edit(five[1], Wording("Reworded", "Reworded since", "concept"), 1)
    press(page, "a")
    page.keyboard.press("u")
    expect(page.locator(".claim")).to_have_text("Reworded")
    assert statuses(five[:2]) == ["accepted", "pending"]


def test_a_key_pressed_before_its_card_can_be_seen_decides_nothing(page, space, five):
    page.clock.install()
    line = Line(page, CARDS)
    visit(page, "review", space, query="?group=source")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 5)
    page.keyboard.type("aar")
    line.open()
    expect(page.locator(".claim")).to_have_text(five[1].title)
    page.keyboard.press("a")
    page.clock.resume()
    settle(page)
    press(page, "r")
    assert statuses(five) == ["accepted", "archived", "pending", "pending", "pending"]


def test_a_held_key_and_a_double_click_decide_one_card_each(page, space, five):
    open_inbox(page, space, 4)
    for _repeat in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    page.get_by_role("button", name="Reject R").dblclick()
    settle(page)
    assert statuses(five) == ["accepted", "archived", "pending", "pending", "pending"]


def test_an_item_that_was_decided_elsewhere_keeps_that_decision(page, space, five):
    open_inbox(page, space, 4)
    memories.archive(five[1])
    press(page, "a")
    press(page, "a")
    expect(page.locator(".refusals")).to_contain_text("not waiting for review")
    expect(page.locator("#bulk [data-item]:visible")).to_have_count(3)
    assert is_on(page, five[2])
    assert statuses(five[:3]) == ["accepted", "archived", "pending"]


def test_decisions_outlast_a_lost_connection_and_a_link_waits_for_them(page, space, five):
    line = Line(page, DECISIONS)
    open_inbox(page, space, 4)
    page.keyboard.type("ar")
    line.next().abort("connectionrefused")
    expect(page.locator(".toast")).to_contain_text("not answering")
    page.get_by_role("link", name="Library").click()
    page.keyboard.press("a")
    line.open()
    expect(page.locator("#results")).to_contain_text(five[0].title)
    assert statuses(five[:3]) == ["accepted", "archived", "pending"]


def test_closing_the_tab_with_decisions_unsent_asks_first(page, space, five):
    line = Line(page, DECISIONS)
    open_inbox(page, space, 4)
    page.keyboard.type("aa")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.dismiss()
    line.open()
    settle(page)
    assert statuses(five[:2]) == ["accepted"] * 2


def test_a_card_learns_of_the_memory_that_was_confirmed_just_before_it(page, space):
    make.pending(space, "The gate opens at six sharp")
    make.pending(space, "The gate opens at six")
    open_inbox(page, space, 1, query="")
    press(page, "a")
    expect(page.get_by_role("button", name="It changes this")).to_be_visible()


def test_a_card_that_was_on_its_way_during_a_decision_is_fetched_again(page, space):
    make.pending(space, "The gate opens at six")
    make.pending(space, "The gate opens at six sharp")
    line = Line(page, CARDS)
    visit(page, "review", space)
    request = line.next()
    outdated = request.fetch()
    page.keyboard.press("s")
    page.keyboard.press("m")
    expect(page.locator("[data-sending]")).to_have_count(0)
    line.open()
    request.fulfill(response=outdated)
    expect(page.get_by_label("Make it standing")).to_be_checked()


def test_an_agents_rules_are_confirmed_by_a_chord_or_edited_but_never_by_one_key(page, space):
    rules = claims(space, 0, 4, "rule")
    line = Line(page, DECISIONS)
    open_inbox(page, space, 3)
    expect(page.locator(".card-bar").get_by_role("button").first).to_contain_text("Save and confirm")
    page.keyboard.type("as")
    page.keyboard.press("Control+Enter")
    assert is_on(page, rules[1])
    page.keyboard.type("re")
    expect(page.get_by_label("Title")).to_be_focused()
    type_into(page.get_by_label("Title"), "As I word it")
    page.keyboard.press("Control+Enter")
    line.open()
    expect(page.locator(".claim")).to_have_text(rules[3].title)
    assert statuses(rules) == ["accepted", "archived", "accepted", "pending"]
    assert (memories.reload_memory(rules[0]).is_standing, memories.reload_memory(rules[2]).title) == (
        True,
        "As I word it",
    )
    assert "group=source" in page.url


def test_on_a_phone_a_rule_is_read_before_its_buttons(phone, space):
    make.said(space, "Always answer in French.")
    make.call(space, "remember", title="French", body="In French.", kind="rule", quote="in French", always=True)
    visit(phone, "review", space)
    parts = [".claim", ".evidence", "textarea[name=body]", "[name=always]", "[name=confirm]"]
    tops = [phone.locator(f".card {part}").bounding_box()["y"] for part in parts]
    assert tops == sorted(tops)
    click(phone, "Save and confirm")
    assert space.memories.get().status == "accepted"


def test_g_groups_by_source_and_the_quote_is_in_view_in_its_note(page, space):
    source = make.source(space, "It begins here.\n" + "Other matters.\n" * 300 + "Low tide is at six.", "Almanac")
    memories.propose(space, Wording("Tides", "Six.", "concept"), [make.quote(source, "Low tide")], "agent")
    visit(page, "review", space)
    press(page, "g")
    expect(page.locator("#bulk").get_by_role("heading")).to_have_text("Almanac")
    expect(page.locator(".evidence")).to_contain_text("It begins here.")
    expect(page.locator(".evidence mark")).to_be_in_viewport()
