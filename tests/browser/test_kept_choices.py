"""What was ticked or selected still means the same after the next step."""

import pytest
from playwright.sync_api import expect

from knowledge import memories
from tests.browser.steps import click, go, press, select_text, settle, type_into, visit
from tests.support import make


def standing_box(page):
    return page.get_by_label("Make it standing")


def test_a_standing_tick_follows_the_memory_to_its_editor_and_back(page, space):
    memory = make.pending(space, "Gulls nest here")
    visit(page, "review", space)
    press(page, "e")
    type_into(page.get_by_label("Title"), "Gulls")
    press(page, "Escape")
    page.keyboard.press("s")
    press(page, "e")
    expect(standing_box(page)).to_be_checked()
    click(page, "Save")
    expect(standing_box(page)).to_be_checked()
    press(page, "e")
    click(page, "Save and confirm")
    assert (memories.reload_memory(memory).title, memories.reload_memory(memory).is_standing) == ("Gulls", True)


@pytest.mark.parametrize("kind", ["concept", "rule"])
def test_a_standing_tick_goes_with_a_merge(page, space, kind):
    kept = make.memory(space, "The gate opens at six")
    make.pending(space, "Ropes need care")
    make.pending(space, "The gate opens at six sharp", kind=kind)
    visit(page, "review", space)
    standing_box(page).click()
    press(page, "m")
    assert memories.reload_memory(kept).is_standing
    press(page, "u")
    assert not memories.reload_memory(kept).is_standing


def test_a_standing_tick_shows_on_the_pending_memory_that_it_was_merged_into(page, space):
    kept = make.pending(space, "The gate opens at six")
    make.pending(space, "The gate opens at six sharp")
    visit(page, "review", space)
    page.keyboard.press("s")
    press(page, "m")
    expect(standing_box(page)).to_be_checked()
    settle(page)
    press(page, "a")
    assert (memories.reload_memory(kept).status, memories.reload_memory(kept).is_standing) == ("accepted", True)


@pytest.mark.parametrize(("written", "claim"), [("", "The key is under the mat."), ("My own words", "My own words")])
def test_a_suggested_claim_follows_the_selection_after_back_and_forward(page, space, written, claim):
    source = make.source(space, "# Home\n\nThe **router** is in the hall.\n\nThe key is under the mat.", "Home")
    visit(page, "review", space)
    go(page, "Workshop")
    click(page, "Home", "link")
    select_text(page, "The router is in the hall.")
    expect(page.get_by_label("Quote")).to_have_value("The **router** is in the hall.")
    if written:
        type_into(page.get_by_label("What to remember"), written)
    page.go_back()
    expect(page.locator("#remember")).to_have_count(0)
    page.wait_for_load_state()
    page.go_forward()
    expect(page.get_by_text("This is your unsaved draft.")).to_be_visible()
    select_text(page, "The key is under the mat.")
    expect(page.get_by_label("Quote")).to_have_value("The key is under the mat.")
    click(page, "Confirm")
    memory = space.memories.get(record__citations__version=source.record.current)
    assert (memory.title, memory.body) == ("The key is under the mat", claim)


def test_two_tabs_each_add_a_last_line_and_both_are_kept(open_page, space):
    memory, tabs = make.memory(space, "Tea"), {"Milk": open_page(), "Sugar": open_page()}
    for line, tab in tabs.items():
        visit(tab, "memory_edit", space, memory)
        type_into(tab.get_by_label("What to remember"), f"Tea\n{line}")
    for tab in tabs.values():
        click(tab, "Save")
    expect(tabs["Sugar"].get_by_label("What to remember")).to_have_value("Tea\nMilk\nSugar")
    click(tabs["Sugar"], "Save")
    assert memories.reload_memory(memory).body.splitlines() == ["Tea", "Milk", "Sugar"]


@pytest.mark.parametrize(("key", "status"), [("a", "accepted"), ("r", "archived")])
def test_a_key_decides_the_ticked_items_and_then_the_open_one_again(page, space, key, status):
    items = [make.pending(space, body) for body in ("Alder", "Birch", "Cedar")]
    visit(page, "review", space)
    for title in ("Alder", "Birch"):
        page.get_by_role("checkbox", name=title).check()
    press(page, key)
    assert [memories.reload_memory(each).status for each in items] == [status, status, "pending"]
    press(page, key)
    assert memories.reload_memory(items[2]).status == status


def test_confirming_the_ticked_does_not_drop_what_was_chosen_on_a_card(page, space):
    items = [make.pending(space, body) for body in ("Alder", "Birch")]
    visit(page, "review", space)
    for key in "sxj":
        page.keyboard.press(key)
    expect(page.locator(".claim")).to_have_text("Alder")
    page.keyboard.press("a")
    expect(page.locator(".toast")).to_contain_text("unsaved choices")
    expect(standing_box(page)).to_be_checked()
    settle(page)
    press(page, "a")
    assert [(each.status, each.is_standing) for each in map(memories.reload_memory, items)] == [
        ("pending", False),
        ("accepted", True),
    ]


def test_ticks_that_come_back_with_the_page_still_take_the_keys(page, space):
    items = [make.pending(space, body) for body in ("Alder", "Birch")]
    visit(page, "review", space)
    for key in "xj":
        page.keyboard.press(key)
    expect(page.locator(".claim")).to_have_text("Alder")
    page.reload()
    expect(page.get_by_role("checkbox", name="Birch")).to_be_checked()
    press(page, "a")
    assert [each.status for each in map(memories.reload_memory, items)] == ["pending", "accepted"]


def test_ticks_that_come_back_by_a_link_take_the_keys_too(page, space):
    items = [make.pending(space, body) for body in ("Alder", "Birch")]
    visit(page, "review", space)
    page.get_by_role("checkbox", name="Alder").check()
    go(page, "Library")
    go(page, "Review")
    expect(page.get_by_role("checkbox", name="Alder")).to_be_checked()
    press(page, "a")
    assert [each.status for each in map(memories.reload_memory, items)] == ["accepted", "pending"]


def test_a_tab_that_was_opened_before_a_change_does_not_correct_it_unasked(page, space):
    memory = make.memory(space, "Rent is 900")
    visit(page, "change_write", space, memory)
    type_into(page.get_by_label("What is true instead"), "Rent is 920")
    make.change(memory, "Rent is 1000", "change")
    click(page, "Confirm")
    expect(page.locator(".toast")).to_contain_text("changed to “Rent is 1000”")
    assert make.in_force(space, "rent") == ["Rent is 1000"]
    page.reload()
    expect(page.get_by_label("What is true instead")).to_have_value("Rent is 920")
    click(page, "Confirm")
    assert make.in_force(space, "rent") == ["Rent is 920"]
