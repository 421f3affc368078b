import pytest
from playwright.sync_api import expect

from chat import sessions
from knowledge import memories
from knowledge.memories import Wording
from spaces.text import viewer
from tests.browser.steps import click, go, loading, press, select_text, type_into, visit
from tests.support import make


def stored_drafts(page):
    return page.evaluate("Object.entries(sessionStorage).filter(([key]) => key.startsWith('draft')).length")


@pytest.mark.presses("session_update", "chat_recall_switch")
def test_an_unsent_message_outlasts_back_reload_rename_and_the_recall_switch(page, space):
    session = make.said(space, "Hello").session
    visit(page, "session", space, session)
    box = page.get_by_label("Message", exact=True)
    type_into(box, "Half a thought")
    go(page, "Library")
    page.go_back()
    expect(box).to_have_value("Half a thought")
    page.reload()
    page.get_by_text("More", exact=True).click()
    type_into(page.get_by_label("Title"), "Renamed")
    click(page, "Save")
    with loading(page):
        page.get_by_label("Recall past conversations").click()
    space.refresh_from_db()
    assert (str(sessions.get_session(space, session.uuid)), space.chat_recall) == ("Renamed", False)

    click(page, "New conversation", "link")
    expect(box).to_have_value("")
    click(page, "Renamed", "link")
    expect(box).to_have_value("Half a thought")
    press(page, "Enter")
    page.reload()
    expect(page.locator(".message")).to_have_count(2)
    expect(box).to_have_value("")
    assert sessions.list_messages(session).last().body == "Half a thought"


def test_deleting_a_conversation_deletes_its_draft(page, space):
    visit(page, "session", space, make.said(space, "Hello").session)
    type_into(page.get_by_label("Message", exact=True), "Private")
    page.get_by_text("More", exact=True).click()
    click(page, "Delete…", "link", within=page.locator("main header"))
    assert stored_drafts(page) == 1
    click(page, "Delete for good")
    assert stored_drafts(page) == 0


@pytest.mark.presses("memory_edit")
def test_an_edit_outlasts_the_evidence_link_a_digit_and_esc(page, space):
    memory = make.memory(space, "Tides turn")
    visit(page, "memory_edit", space, memory)
    body = page.get_by_label("What to remember")
    type_into(body, "Tides turn twice")
    click(page, "Note", "link")
    page.go_back()
    expect(body).to_have_value("Tides turn twice")
    page.get_by_role("heading", name="Evidence").click()
    press(page, "2")
    page.go_back()
    expect(page.get_by_text("This is your unsaved draft.")).to_be_visible()
    press(page, "Escape")
    expect(page.get_by_role("heading", name="Relations")).to_be_visible()
    press(page, "e")
    press(page, "Control+Enter")
    assert (memories.reload_memory(memory).body, stored_drafts(page)) == ("Tides turn twice", 0)


def test_cancel_discards_the_edit(page, space):
    visit(page, "memory_edit", space, make.memory(space, "Tides turn"))
    type_into(page.get_by_label("What to remember"), "Never mind")
    click(page, "Cancel", "link")
    press(page, "e")
    expect(page.get_by_label("What to remember")).to_have_value("Tides turn")


def test_a_draft_from_before_another_edit_meets_the_conflict_page_and_loses_neither(page, space):
    memory = make.memory(space, "Tides turn", "Tides")
    visit(page, "memory_edit", space, memory)
    type_into(page.get_by_label("What to remember"), "Tides turn twice")
    memories.edit(memory, Wording("Tides", "Tides turn", "rule"), 1)
    page.reload()
    click(page, "Save")
    expect(page.get_by_role("alert").locator("ins")).to_have_text(["Rule", " twice"])
    page.reload()
    expect(page.get_by_label("What to remember")).to_have_value("Tides turn twice")
    click(page, "Save")
    assert (memories.reload_memory(memory).kind, memories.reload_memory(memory).body) == ("rule", "Tides turn twice")


def test_a_memory_in_the_making_outlasts_turning_the_page(page, space):
    source = make.source(space, "The gate opens at six.\n\n" + "Filler text. " * (viewer.WINDOW // 12))
    visit(page, "source", space, source)
    select_text(page, "The gate opens at six.")
    type_into(page.get_by_label("Title"), "Gate")
    click(page, "Later text", "link")
    click(page, "Confirm")
    memory = space.memories.get()
    assert (memory.title, memory.record.citations.get().quote) == ("Gate", "The gate opens at six.")
    expect(page.get_by_label("Title")).to_have_value("")


def test_pasted_text_comes_back_with_its_panel_open(page, space):
    make.source(space, "An earlier one")
    visit(page, "workshop", space)
    page.get_by_text("Paste text").click()
    type_into(page.get_by_label("Text", exact=True), "A long note")
    page.reload()
    expect(page.get_by_label("Text", exact=True)).to_be_visible()
    click(page, "Discard it", "link")
    expect(page.get_by_label("Text", exact=True)).to_have_value("")
