import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.browser.samples import add_sample
from tests.browser.steps import click, loading, press, type_into, visit
from tests.support import make


@pytest.mark.presses("change_write")
def test_a_correction_in_the_page_reaches_an_agent(page, space, served):
    visit(page, "library", add_sample(space))
    page.get_by_role("link", name="Night mode is red").click()
    page.get_by_role("link", name="This is wrong").click()
    expect(page.get_by_label("What is true instead")).to_be_focused()
    page.keyboard.type("Night mode is amber.")
    page.get_by_text("Cite other evidence").click()
    type_into(page.get_by_label("Search sources and what you said"), "night")
    expect(page.get_by_label("Design principles")).to_be_visible()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("In force", exact=True)).to_be_visible()

    result = served.call("context_get", spaceId=space.name, query="Which colour is night mode?")
    assert not any("dim red" in entry["body"] for entry in result["entries"])
    assert result["changes"][0]["body"] == "Night mode is amber."


@pytest.mark.presses("change_archive", "change_accept")
def test_a_change_is_lifted_and_confirmed_again(page, space):
    change = make.change(make.memory(space, "The gate opens at six"), "The gate opens at seven")
    visit(page, "change", space, change)
    click(page, "Archive, and bring the old back")
    assert make.recalled(space, "gate") == ["The gate opens at six"]
    click(page, "Confirm")
    assert make.recalled(space, "gate") == []


@pytest.mark.parametrize(("time", "stored"), [("", "2031-03-01 00:00"), ("0930A", "2031-03-01 09:30")])
def test_a_change_takes_effect_on_a_day_with_or_without_a_time(page, space, time, stored):
    visit(page, "change_write", space, make.memory(space, "Rent is 900"), query="?kind=change")
    type_into(page.get_by_label("What is true instead"), "Rent is 950")
    for label, keys in [("Takes effect", "03012031"), ("At this time of day", time)]:
        page.get_by_label(label).click(position={"x": 15, "y": 15})
        page.keyboard.type(keys)
    click(page, "Confirm")
    assert f"{timezone.localtime(space.changes.get().effective_at):%Y-%m-%d %H:%M}" == stored


@pytest.mark.presses("change_write", "change_accept", "change_copies")
def test_a_sentence_and_a_copy_in_another_language_are_chosen_saved_and_confirmed(page, space):
    message = make.said(space, "I live in Beijing. My daughter is allergic to peanuts.")
    make.memory(space, "我住在北京")
    visit(page, "session", space, message.session)
    page.locator(".message").hover()
    click(page, "This changed", "link")
    type_into(page.get_by_label("What is true instead"), "I live in Chengdu")
    with loading(page):
        page.get_by_label("I live in Beijing.").click()
    type_into(page.get_by_label("Find more"), "北京")
    page.get_by_label("我住在北京").click()
    with loading(page):
        type_into(page.get_by_label("Find more"), "x")
    click(page, "Save for review")
    click(page, "Review it", "link")
    expect(page.get_by_label("我住在北京")).to_be_checked()
    press(page, "a")
    assert (make.quotes(space, ""), make.recalled(space, "")) == (["My daughter is allergic to peanuts."], [])

    visit(page, "change", space, space.changes.get())
    page.get_by_label("我住在北京").click()
    click(page, "Save the ticks")
    assert make.recalled(space, "") == ["我住在北京"]


def test_a_search_result_starts_a_change_from_its_sentence(page, space):
    make.said(space, "My daughter is allergic to peanuts. I live in Beijing.")
    visit(page, "changes", space, query="?q=Beijing")
    click(page, "This is wrong", "link")
    expect(page.get_by_label("I live in Beijing.")).to_be_checked()


def test_any_words_of_a_message_are_selected_and_their_copies_follow(page, space):
    message = make.said(space, "🍜 Lunch on Friday with Ann, and I am allergic to peanuts.")
    make.said(space, "Lunch on Friday")
    visit(page, "change_write", space, message)
    type_into(page.get_by_label("What is true instead"), "Lunch on Monday")
    page.locator("#old-passage [data-quotable]").evaluate(
        "({ firstChild }) => getSelection().setBaseAndExtent(firstChild, 3, firstChild, 18)"
    )
    expect(page.get_by_label("The words that I select")).to_be_checked()
    expect(page.locator("#copy-list").get_by_label("Lunch on Friday")).to_be_checked()
    click(page, "Confirm")
    assert make.quotes(space, "") == ["with Ann, and I am allergic to peanuts."]


def test_a_proposed_change_is_narrowed_to_a_clause_on_its_card(page, space):
    message = make.said(space, "I live in Leeds and I am allergic to peanuts.")
    make.said(space, "I live in Leeds.")
    make.change(message, "York", confirm=False)
    visit(page, "review", space)
    page.get_by_text("Choose another part of the old statement").click()
    page.locator("#old-passage").get_by_label("I live in Leeds", exact=True).click()
    expect(page.locator("#copy-list").get_by_label("I live in Leeds.")).to_be_checked()
    expect(page.locator("#old-text")).to_have_text("I live in Leeds")
    press(page, "a")
    assert make.quotes(space, "") == ["I am allergic to peanuts."]
