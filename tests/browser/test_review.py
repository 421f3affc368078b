import pytest
from playwright.sync_api import expect

from knowledge import memories, sources
from knowledge.memories import Wording
from tests.browser.steps import click, press, settle, type_into, visit
from tests.support import make


def statuses(*items):
    return [type(item).objects.get(pk=item.pk).status for item in items]


@pytest.fixture
def three(space):
    """In the order of the inbox."""
    return [make.pending(space, body) for body in ("Gulls nest here", "Ropes need care", "Anchors drag")][::-1]


def test_undo_and_the_ticks_outlast_deciding_and_moving(page, space, three):
    visit(page, "review", space)
    page.get_by_label("Gulls nest here").click()
    click(page, "Confirm", within=page.locator(".card"))
    page.keyboard.press("j")
    click(page, "Memory 2", "link")
    press(page, "u")
    assert statuses(*three) == ["pending"] * 3
    expect(page.get_by_label("Gulls nest here")).to_be_checked()
    page.keyboard.press("x")
    click(page, "Reject ticked")
    assert statuses(*three) == ["archived", "pending", "archived"]
    press(page, "u")
    expect(page.locator("#bulk :checked")).to_have_count(0)


def test_the_editor_returns_to_its_card_and_confirming_from_it_can_be_undone(page, space, three):
    visit(page, "review", space)
    page.keyboard.press("j")
    settle(page)
    for key in ("e", "Escape"):
        press(page, key)
    expect(page.locator(".claim")).to_have_text("Ropes need care")
    press(page, "e")
    type_into(page.get_by_label("Title"), "Ropes")
    click(page, "Save and confirm")
    expect(page.locator(".claim")).to_have_text("Gulls nest here")
    assert statuses(three[1]) == ["accepted"]
    press(page, "u")
    assert (statuses(three[1]), memories.reload_memory(three[1]).title) == (["pending"], "Ropes")


@pytest.mark.parametrize("make_kept", [make.memory, make.pending])
def test_m_merges_into_a_confirmed_or_pending_duplicate_and_u_takes_it_back(page, space, make_kept):
    kept, duplicate = make_kept(space, "The gate opens at six"), make.pending(space, "The gate opens at six sharp")
    visit(page, "review", space)
    press(page, "m")
    assert (memories.reload_memory(duplicate).merged_into, kept.record.citations.count()) == (kept, 2)
    press(page, "u")
    assert (statuses(duplicate), kept.record.citations.count()) == (["pending"], 1)


@pytest.mark.presses("memory_as_change", "change_carry")
def test_c_makes_a_change_which_is_carried_over_an_edit(page, space):
    old = make.memory(space, "The gate opens at six", "Gate")
    make.pending(space, "The gate opens at seven")
    visit(page, "review", space)
    press(page, "c")
    memories.edit(old, Wording("Gate", "The gate opens at 6", "concept"), 1)
    page.reload()
    expect(page.get_by_role("button", name="Carry it over")).to_be_visible()
    for key in "aa":
        press(page, key)
    assert (make.recalled(space, "gate"), make.in_force(space, "gate")) == ([], ["The gate opens at seven"])


def test_u_undoes_c(page, space):
    make.memory(space, "The gate opens at six")
    proposal = make.pending(space, "The gate opens at seven")
    visit(page, "review", space)
    for key in "cu":
        press(page, key)
    assert statuses(proposal, space.changes.get()) == ["pending", "archived"]


def test_a_card_tells_of_an_unsaved_draft(page, space):
    make.pending(space, "Gulls nest here")
    visit(page, "review", space)
    expect(page.get_by_text("unsaved draft")).to_be_hidden()
    press(page, "e")
    type_into(page.get_by_label("Title"), "Terns")
    press(page, "Escape")
    expect(page.get_by_text("unsaved draft")).to_be_visible()


def test_a_card_with_no_quote_left_leads_to_adding_one(page, space):
    make.memory(space, "Gulls nest here")
    sources.delete_source(space.sources.get())
    visit(page, "review", space)
    expect(page.locator(".card").get_by_role("button")).to_have_text(["Archive R"])
    press(page, "a")
    expect(page.get_by_role("heading", name="Add evidence")).to_be_visible()


@pytest.mark.presses("summary_edit")
def test_a_summary_is_edited_confirmed_and_undone(page, space):
    summary = make.summary(make.said(space, "I might move"), "Moves", "pending")
    visit(page, "review", space)
    press(page, "e")
    type_into(page.get_by_label("You said", exact=True), "Might move")
    click(page, "Save and confirm")
    assert (statuses(summary), summary.items.get().body) == (["accepted"], "Might move")
    press(page, "u")
    assert statuses(summary) == ["pending"]
