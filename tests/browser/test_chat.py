import threading

from playwright.sync_api import expect

from tests.browser.steps import go


def say(page, words):
    page.get_by_label("Message", exact=True).fill(words)
    page.keyboard.press("Enter")


def test_a_fact_is_remembered_across_sessions_until_it_is_deleted(model, installation, visit):
    installation.run("space", "create", "Home")
    page = visit()
    go(page, "Chat")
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
    page.get_by_label("Search what you said").fill("Dumpling")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.goto(record)
    assert "Dumpling" not in page.content()
    assert installation.call("conversation_recall", query="Dumpling")["messages"] == []


def test_an_agents_message_appears_and_a_reply_can_be_stopped_and_retried(model, installation, visit):
    space = installation.run("space", "create", "Home")["id"]
    session = installation.call("session_create", title="Shared")["id"]
    page = visit()
    page.goto(f"/s/{space}/chat/{session}/")
    installation.call("session_append", sessionId=session, role="user", body="From my agent", clientId="1")
    expect(page.locator(".message")).to_contain_text("From my agent")

    model.says("Half", threading.Event())
    say(page, "Go on")
    expect(page.locator(".writing")).to_have_text("Half")
    expect(page.get_by_label("Message", exact=True)).to_have_value("")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped")).to_be_visible()
    page.get_by_role("button", name="Retry").click()
    expect(page.locator(".message").last).to_contain_text("Noted.")
    assert page.url.endswith(f"{session}/")
