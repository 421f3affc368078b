import threading

import pytest
from playwright.sync_api import expect

from chat import sessions
from knowledge import memories
from knowledge.memories.wording import Wording
from tests.browser.steps import agree, click, loading, select_text, type_into, visit
from tests.support import make
from tests.support.model_server import delta


def say(page, words):
    type_into(page.get_by_label("Message", exact=True), words)
    page.keyboard.press("Enter")


@pytest.mark.presses("chat_start", "session_delete")
def test_a_fact_is_remembered_across_sessions_until_it_is_deleted(model, page, space):
    visit(page, "chat", space)
    say(page, "My cat is called Dumpling")
    expect(page.locator("[data-messages] .assistant")).to_contain_text("Noted.")
    first_session = page.url

    gate = threading.Event()
    model.says("Her name ", gate, "is **that** [Q1].")
    page.get_by_role("link", name="New conversation").click()
    expect(page.get_by_text("What is on your mind?")).to_be_visible()
    say(page, "What is my cat called?")
    expect(page.locator(".writing")).to_have_text("Her name")
    page.reload()
    expect(page.locator(".writing")).to_have_text("Her name")
    gate.set()
    expect(page.get_by_role("link", name="Q1")).to_have_attribute("title", "My cat is called Dumpling")
    assert len(model.requests) == 2

    page.get_by_role("link", name="Reference record").click()
    expect(page.get_by_role("heading", name="Things you said before")).to_be_visible()
    record = page.url
    page.get_by_role("link", name="My cat is called Dumpling").click()
    expect(page.locator("#passage")).to_have_text("My cat is called Dumpling")

    page.goto(f"{first_session}delete/")
    page.get_by_role("button", name="Delete for good").click()
    page.get_by_text("The conversation was deleted.").wait_for()
    type_into(page.get_by_label("Search what you said"), "Dumpling")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.goto(record)
    assert "Dumpling" not in page.content()
    assert make.quotes(space, "Dumpling") == []


@pytest.mark.presses("session_send", "session_stop", "session_retry")
def test_an_agents_message_appears_and_a_reply_can_be_stopped_and_retried(model, page, space):
    session = sessions.create_session(space, "Shared")
    visit(page, "session", space, session)
    make.said(space, "From my agent", session=session)
    expect(page.locator(".message")).to_contain_text("From my agent")

    model.says("Half", threading.Event())
    say(page, "Go on")
    expect(page.locator(".writing")).to_have_text("Half")
    expect(page.get_by_label("Message", exact=True)).to_have_value("")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped")).to_be_visible()
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("[data-messages] .message").last).to_contain_text("Noted.")
    assert page.url.endswith(f"{session.uuid}/")
    assert [message.body for message in sessions.list_messages(session)] == ["From my agent", "Go on", "Half", "Noted."]


@pytest.mark.presses("session_save")
def test_a_ticked_range_is_saved_as_a_source(page, space):
    session = sessions.create_session(space)
    for body in ("Before", "From here", "Between", "To here"):
        make.said(space, body, session=session)
    visit(page, "session", space, session)
    for position in (1, 3):
        page.get_by_label("Tick, to save a range").nth(position).click()
    click(page, "Save as a source")
    body = space.sources.get().body
    assert ("Before" in body, "Between" in body) == (False, True)


def test_a_turn_that_was_cut_off_stopped_or_failed_keeps_its_notice(model, page, space):
    visit(page, "session", space, session := sessions.create_session(space))
    notices = page.locator(".chat-log .notice")
    model.scripts += [[delta("Half an answer"), delta(finish="length")], [threading.Event()], 402]
    say(page, "First")
    expect(notices).to_have_count(1)
    say(page, "Second")
    make.eventually(lambda: len(model.requests) == 2)
    page.get_by_role("button", name="Stop").click()
    expect(notices).to_have_count(2)
    say(page, "Third")
    expect(notices.last).to_contain_text("no balance")
    say(page, "Fourth")
    for _visit in ("live", "afresh"):
        expect(page.locator("[data-messages] .assistant .prose")).to_have_text(["Half an answer", "Noted."])
        expect(notices).to_contain_text(["ran out of room", "before its first word", "no balance"])
        page.reload()
    assert sessions.list_messages(session)[1].body == "Half an answer"


def test_typing_on_after_enter_neither_repeats_nor_loses_a_key(page, space):
    visit(page, "chat", space)
    box, held = page.get_by_label("Message", exact=True), []
    page.route("**/send/", lambda route: held.append(route))
    for count, (before, after) in enumerate([("One\nTw", "Tw"), ("o\nThr", "Thr")], 1):
        box.press_sequentially(before)
        make.eventually(lambda: page.evaluate("true") and held).pop().continue_()
        expect(page.locator(".message")).to_have_count(count)
        expect(box).to_have_value(after)
        box.press("End")
    assert [message.body for message in sessions.list_space_messages(space).order_by("pk")] == ["One", "Two"]


def test_the_page_says_when_the_server_is_down_and_keeps_the_message(open_page, installation):
    space = installation.run("space", "create", "Home")["id"]
    with installation.serve() as server:
        page = open_page(server)
        page.goto(f"/s/{space}/chat/")
        say(page, "Hello")
        expect(page.locator(".message")).to_contain_text("Hello")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    say(page, "Still there?")
    expect(page.locator(".toast")).to_contain_text("not answering")
    expect(page.get_by_label("Message", exact=True)).to_have_value("Still there?")


@pytest.mark.presses("summaries", "summary_withdraw")
def test_an_archived_summarys_messages_are_summarised_again_after_later_ones(model, page, space):
    first = make.said(space, "I might move")
    make.summary(first, "Moves")
    make.summary(make.said(space, "Or stay", session=first.session), "Stays", "pending")
    model.offers({"role": "user", "body": "Might move", "evidence": [{"message": 1, "quote": "I might move"}]})
    visit(page, "summaries", space, first.session)
    page.get_by_role("button", name="Archive").click()
    agree(page, "Archive")
    click(page, "Summarise again")
    expect(page.get_by_role("link", name="Review it")).to_have_count(2)
    expect(page.get_by_role("button", name="Summarise")).to_have_count(0)
    newest = space.summaries.latest("pk")
    assert (newest.first_message, newest.last_message, newest.items.get().body) == (first, first, "Might move")


@pytest.mark.presses("chat_sources_switch")
def test_the_switch_for_sources_keeps_the_draft_and_a_citation_opens_its_passage(model, page, space):
    make.source(space, "The ferry leaves at nine.", "Timetable")
    visit(page, "chat", space)
    box, switch = page.get_by_label("Message", exact=True), page.get_by_label("sends passages of your notes")
    type_into(box, "When does the ferry leave?")
    with loading(page):
        switch.click()
    expect(box).to_have_value("When does the ferry leave?")
    box.press("Enter")
    expect(page.locator("[data-messages] .assistant")).to_contain_text("Noted.")
    expect(switch).not_to_be_checked()
    assert "nine" not in model.last_prompt

    with loading(page):
        switch.click()
    model.says("At nine [P1].")
    page.get_by_role("button", name="Answer again").click()
    expect(page.get_by_role("link", name="P1")).to_have_attribute("title", "Timetable: The ferry leaves at nine.")
    page.get_by_role("link", name="P1").click()
    expect(page.locator("#passage")).to_have_text("The ferry leaves at nine.")


def test_a_switch_that_could_not_be_saved_goes_back(model, page, space):
    visit(page, "chat", space)
    page.route("**/chat/sources/", lambda route: route.abort("connectionrefused"))
    page.get_by_label("Answer from sources").click()
    expect(page.locator(".toast")).to_contain_text("not answering")
    expect(page.get_by_label("Answer from sources")).to_be_checked()


def test_with_no_model_a_message_is_shown_what_recall_finds(phone, space):
    make.source(space, "The bakery opens at six.", "Bakery")
    for pier in range(5):
        make.source(space, f"The ferry leaves from pier {pier}. " + "Gulls circle over the water. " * 9, f"Pier {pier}")
    visit(phone, "chat", space)
    found = phone.get_by_role("region", name="What Xingxi recalls").locator(".row-title")
    for words, count in [("When does the bakery open?", 1), ("Where does the ferry leave?", 5)]:
        type_into(phone.get_by_label("Message", exact=True), words)
        phone.get_by_role("button", name="Send").click()
        expect(found).to_have_count(count)
        expect(found.first).to_be_in_viewport()
    found.first.click()
    expect(phone.locator("#passage")).to_contain_text("The ferry leaves from pier")
    assert make.transcripts(space) == [["When does the bakery open?", "Where does the ferry leave?"]]


def test_a_conversation_is_deleted_with_the_memories_that_come_from_it(phone, space):
    message = make.said(space, "I see the quokka on Thursdays.")
    memories.write(space, Wording("Thursdays", message.body, "concept"), make.quote(message), confirm=True)
    visit(phone, "session_delete", space, message.session)
    phone.get_by_text("Delete the sentences and the memories").tap()
    click(phone, "Delete for good")
    assert (space.memories.count(), space.sources.count(), space.sessions.count()) == (0, 0, 0)


@pytest.mark.presses("message_remember")
def test_a_part_of_a_message_is_remembered(page, space):
    message = make.said(space, "Good news! My editor is Mo.")
    visit(page, "session", space, message.session)
    click(page, "Remember this", "link")
    expect(page.get_by_label("What to remember")).to_have_value(message.body)
    select_text(page, "My editor is Mo.")
    expect(page.get_by_label("Title")).to_have_value("My editor is Mo")
    click(page, "Confirm")
    expect(page.locator(".message #passage")).to_have_text("My editor is Mo.")
    assert make.recalled(space, "editor") == ["My editor is Mo."]


def test_a_message_is_remembered_from_a_search(phone, space):
    make.said(space, "Good news! My editor is Mo.")
    visit(phone, "search", space, query="?q=editor")
    click(phone, "Remember this", "link")
    click(phone, "Confirm")
    assert make.recalled(space, "editor") == ["My editor is Mo."]


@pytest.mark.presses("message_delete")
def test_one_message_is_deleted_with_its_answer(phone, space):
    first, *_others = make.talk(space, "The safe opens with quokka", "So it is quokka.", "Lunch at noon?")
    visit(phone, "session", space, first.session)
    phone.locator(".message").first.get_by_role("link", name="Delete…").tap()
    expect(phone.get_by_label("Delete its answer too")).to_be_checked()
    click(phone, "Delete for good")
    deleted = "This message was deleted."
    expect(phone.locator("[data-messages] .prose")).to_have_text([deleted, deleted, "Lunch at noon?"])
