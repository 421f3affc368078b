from datetime import time, timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from chat.topics import check_ins, services
from tests.browser.steps import click, type_into, visit
from tests.support import make

RECORD_NOTIFICATIONS = """
window.shown = [];
window.Notification = class {
  static permission = "default";
  static async requestPermission() { return (Notification.permission = "granted"); }
  constructor(title) { shown.push(title); }
};
"""


@pytest.fixture
def companion(space):
    space.kind = "companion"
    space.save()
    return space


@pytest.mark.presses("topic_make", "topic_set_day", "topic_close")
def test_topics_appear_as_one_speaks_and_are_dated_closed_and_dismissed(page, companion):
    visit(page, "session", companion, make.said(companion, "The boiler needs a look.").session)
    topics = page.locator("#topic-list li")
    type_into(page.get_by_label("Message", exact=True), "My driving test is tomorrow.\n")
    expect(topics).to_have_count(1)

    page.locator(".message").first.hover()
    page.get_by_role("button", name="Make a topic").first.click()
    expect(topics).to_have_count(2)
    day = topics.last.get_by_label("Its day")
    day.press_sequentially(f"{timezone.localdate() - timedelta(1):%m%d%Y}\n")
    expect(topics.last.get_by_text("Due", exact=True)).to_be_visible()
    day.click(position={"x": 15, "y": 10})
    for key in ["Backspace", "Tab", "Backspace", "Tab", "Backspace"]:
        page.keyboard.press(key)
    assert companion.topics.latest("pk").day
    page.get_by_label("Message", exact=True).click()
    expect(topics.last.get_by_text("Due", exact=True)).to_be_hidden()
    assert companion.topics.latest("pk").day is None

    topics.last.get_by_role("button", name="Close").click()
    expect(topics).to_have_count(1)
    topics.get_by_role("button", name="Close").dispatch_event("click", {"detail": 2})
    topics.get_by_role("button", name="Not a topic").click()
    expect(page.get_by_text("Nothing is open.")).to_be_visible()
    assert list(companion.topics.order_by("pk").values_list("is_dismissed", flat=True)) == [True, False]


@pytest.mark.presses("check_ins")
def test_a_check_in_is_turned_on_announced_read_and_answered(open_page, companion):
    make.said(companion, "My driving test is tomorrow.", at=timezone.now() - timedelta(2))
    page = open_page(timezone_id="Asia/Tokyo", viewport={"width": 390, "height": 800})
    page.add_init_script(RECORD_NOTIFICATIONS)
    visit(page, "chat", companion)
    page.get_by_text("Open topics").click()
    click(page, "Check-ins are off", "link")
    page.get_by_role("button", name="Allow notifications in this browser").click()
    page.get_by_label("Check in on my topics").check()
    page.get_by_label("Quiet until").press_sequentially("0900P")
    click(page, "Save")
    assert services.get_settings(companion).time_zone == "Asia/Tokyo"

    check_ins.send_due()
    page.evaluate("window.dispatchEvent(new Event('focus'))")
    expect(page.locator("#unread")).to_have_text("1")
    page.wait_for_function("() => shown.length === 1")
    page.get_by_role("link", name="Chat").first.click()
    page.locator(".chat-list li", has_text="Check-in").get_by_role("link").click()
    expect(page.get_by_text("How did it go?")).to_be_visible()
    expect(page.locator("#unread")).to_be_hidden()
    type_into(page.get_by_label("Message", exact=True), "Passed!\n")
    expect(page.locator("[data-topic-count]")).to_have_text("0")


@pytest.mark.parametrize("is_away", [False, True])
def test_a_check_in_that_arrives_in_the_open_conversation_is_read_once_that_has_the_focus(page, companion, is_away):
    said = make.said(companion, "My driving test is tomorrow.", at=timezone.now() - timedelta(2))
    page.add_init_script(f"window.isAway = {int(is_away)}; document.hasFocus = () => !isAway;")
    visit(page, "session", companion, said.session)
    check_ins.save_settings(companion, {"is_on": True, "quiet_from": time(9), "quiet_until": time(9)})
    check_ins.send_due()
    expect(page.get_by_text("How did it go?")).to_be_visible()
    if is_away:
        expect(page.locator("#unread")).to_have_text("1")
        page.evaluate("isAway = false; window.dispatchEvent(new Event('focus'))")
    make.eventually(lambda: not check_ins.list_unread(companion))
    expect(page.locator("#unread")).to_be_hidden()
