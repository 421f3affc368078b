"""Sharing a private proposal, and taking it back, on a team server of its own."""

from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, go, press, type_into
from tests.browser.test_team import installed, invite, join, server  # noqa: F401
from tests.support.installation import result_of

SAID = "Never deploy on a Friday."


@pytest.fixture
def propose(installed):  # noqa: F811
    def propose(page, name, kind):
        async def remember(client):
            session = await result_of(client, "session_create", title="Private")
            await result_of(client, "session_append", sessionId=session["id"], role="user", body=SAID, clientId="1")
            await result_of(client, "remember", title="Fridays", body=f"Morgan broke it. {SAID}", kind=kind, quote=SAID)

        installed.agent(remember, "--user", name, "--space", page.url.split("/")[4])
        go(page, "Review")

    return propose


@pytest.fixture
def pair(open_page, installed):  # noqa: F811
    """The name and page of a new space's owner, and those of a contributor to it."""
    ann, dana = (f"{name}-{uuid4().hex[:4]}" for name in ("ann", "dana"))
    page = join(open_page(), installed.run("user", "add", ann, "--admin")["link"])
    click(page, "New space", "link", within=page.locator("main"))
    type_into(page.get_by_label("Name"), "Harbour")
    press(page, "Enter")
    return (ann, page), (dana, join(open_page(), invite(page, dana)))


def read_review(page):
    go(page, "Review")
    return expect(page.locator("main"))


@pytest.mark.presses("memory_edit", "review_share", "review_undo")
def test_a_reviewer_shares_what_is_on_the_card_and_undo_makes_a_confirmed_one_private(pair, propose):
    (name, owner), (_name, other) = pair
    propose(owner, name, "rule")
    type_into(owner.get_by_label("What to remember"), SAID)
    click(owner, "Share for review H")
    read_review(other).to_contain_text("Fridays")
    read_review(other).not_to_contain_text("Morgan")
    press(owner, "w")
    read_review(other).to_contain_text("Nothing is waiting.")
    press(owner, "Control+Enter")
    click(owner, "Undo U")
    expect(owner.locator(".card")).to_contain_text("Only you see this")
    read_review(other).to_contain_text("Nothing is waiting.")


def test_a_contributor_is_led_to_their_draft_before_sharing_and_withdraws_from_the_memorys_page(pair, propose):
    (_name, owner), (name, dana) = pair
    propose(dana, name, "preference")
    press(dana, "e")
    type_into(dana.get_by_label("What to remember"), SAID)
    dana.go_back()
    expect(dana.get_by_text("You have an unsaved draft of this.")).to_be_visible()
    press(dana, "a")
    click(dana, "Save and share")
    read_review(owner).to_contain_text("Fridays")
    read_review(owner).not_to_contain_text("Morgan")
    click(dana, "Fridays", "link", within=dana.locator(".card"))
    dana.locator("main summary", has_text="More").click()
    click(dana, "Withdraw")
    read_review(owner).to_contain_text("Nothing is waiting.")


@pytest.mark.presses("memory_edit")
def test_a_word_that_was_edited_out_is_asked_about_and_can_be_cut_from_the_quote(pair, propose):
    (_name, owner), (name, dana) = pair
    propose(dana, name, "preference")
    press(dana, "e")
    type_into(dana.get_by_label("Title"), "Deploys")
    type_into(dana.get_by_label("What to remember"), "Never deploy before a weekend.")
    click(dana, "Save and share")
    expect(dana.locator("main [role=alert]")).to_contain_text("The quote: Friday")
    type_into(dana.get_by_label("The quote that others will see"), "Never deploy")
    click(dana, "Save and share")
    read_review(owner).to_contain_text("before a weekend")
    read_review(owner).not_to_contain_text("Friday")
