"""A team server of its own, filled through its pages and commands."""

import re
from uuid import uuid4

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.conftest import PHONE
from tests.browser.steps import agree, click, go, press, type_into
from tests.support.installation import result_of
from tests.support.team import PASSWORD, team_installation


@pytest.fixture(scope="module")
def installed(browser, tmp_path_factory):
    return team_installation(tmp_path_factory.mktemp("team") / "data")


@pytest.fixture(scope="module")
def server(installed):
    with installed.serve() as server:
        yield server


def join(page, link):
    page.goto(link)
    type_into(page.get_by_label("New password", exact=True), PASSWORD)
    type_into(page.get_by_label("New password again"), PASSWORD)
    press(page, "Enter")
    return page


@pytest.fixture
def founder(installed, open_page):
    """The page of an administrator, in a space that they have just made."""
    page = join(open_page(), installed.run("user", "add", f"ann-{uuid4().hex[:4]}", "--admin")["link"])
    expect(page.get_by_role("heading", name="You are not in a space yet")).to_be_visible()
    click(page, "New space", "link", within=page.locator("main"))
    type_into(page.get_by_label("Name"), "Harbour")
    press(page, "Enter")
    return page


def open_members(page):
    go(page, "Workshop")
    click(page, "Members", "link")


def invite(page, name):
    open_members(page)
    type_into(page.get_by_label("Account name"), name)
    click(page, "Invite a new person")
    assert page.url.endswith("/members/")
    return shown_link(page)


def shown_link(page):
    return page.locator(".copyable pre").inner_text()


def choose(page, name, role="link"):
    page.locator(".account summary").click()
    click(page, name, role, within=page.locator(".account"))


def row_of(page, name):
    return page.get_by_role("listitem").filter(has=page.get_by_text(name, exact=True))


def sign_in(page, name, password):
    type_into(page.get_by_label("Account name"), name)
    type_into(page.get_by_label("Password"), password)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def check_accessible_and_fits(page):
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.presses("password_set", "password_change", "sign_out", "sign_in")
def test_changing_a_password_and_signing_out_and_in(founder):
    page, name = founder, founder.locator(".account summary").inner_text()
    go(page, "Chat")
    chat = page.url
    type_into(page.locator("main textarea"), "Half a private thought")
    choose(page, "Change password")
    for label, text in [("Current password", "wrong"), ("New password", "tern and gull"), ("New password again",) * 2]:
        type_into(page.get_by_label(label, exact=True), text)
    press(page, "Enter")
    expect(page.locator(".toast")).to_have_text("The two passwords differ.")
    type_into(page.get_by_label("Current password"), PASSWORD)
    type_into(page.get_by_label("New password again"), "tern and gull")
    press(page, "Enter")
    expect(page.locator(".toast")).to_contain_text("Your password is changed")
    choose(page, "Sign out", "button")
    assert page.goto(chat).status == 401
    sign_in(page, name, PASSWORD)
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    check_accessible_and_fits(page)
    sign_in(page, name, "tern and gull")
    expect(page).to_have_url(chat)
    expect(page.locator("main textarea")).to_have_value("")


@pytest.mark.presses("members", "member_add", "member_role", "member_remove")
def test_members_come_and_go(founder, open_page):
    bob = join(open_page(**PHONE), invite(founder, "bob"))
    founder.get_by_label("Role of bob").press("Home")
    click(founder, "Save", within=row_of(founder, "bob"))
    open_members(bob)
    expect(row_of(bob, "bob")).to_contain_text("Reader")
    check_accessible_and_fits(bob)
    bob.get_by_role("button", name="Leave").click()
    agree(bob, "Leave")
    expect(bob.get_by_role("heading", name="You are not in a space yet")).to_be_visible()

    type_into(founder.get_by_label("Account name"), "BOB")
    press(founder, "Enter")
    check_accessible_and_fits(founder)
    bob.reload()
    go(bob, "Chat")
    type_into(bob.locator("main textarea"), "Is anyone there?")
    click(bob, "Send")
    expect(bob.locator("[data-messages]")).to_contain_text("Is anyone there?")
    row_of(founder, "bob").get_by_role("button", name="Remove").click()
    agree(founder, "Remove")
    expect(bob.get_by_role("heading", name="That did not work")).to_be_visible()  # His socket has told the page.
    click(founder, "Audit", "link")
    expect(row_of(founder, "Member removed")).to_have_count(2)
    check_accessible_and_fits(founder)


@pytest.mark.presses("accounts", "account_disable", "account_enable")
def test_an_administrator_manages_accounts(founder, open_page):
    choose(founder, "Accounts")
    type_into(founder.get_by_label("Account name"), "cleo")
    press(founder, "Enter")
    first = shown_link(founder)
    click(founder, "New password link", within=row_of(founder, "cleo"))
    check_accessible_and_fits(founder)
    cleo = open_page()
    assert cleo.goto(first).status == 404
    join(cleo, shown_link(founder))
    row_of(founder, "cleo").get_by_role("button", name="Disable").click()
    agree(founder, "Disable")
    cleo.locator(".account summary").click()
    cleo.get_by_role("link", name="Change password").click()
    expect(cleo.get_by_role("heading", name="Sign in")).to_be_visible()
    click(founder, "Enable", within=row_of(founder, "cleo"))
    sign_in(cleo, "cleo", PASSWORD)
    expect(cleo.get_by_role("heading", name="Change password")).to_be_visible()


@pytest.mark.presses("account_rights", "account_erase")
def test_an_administrator_grants_a_right_and_erases(founder, open_page):
    eve = join(open_page(), invite(founder, "eve"))
    eve.locator(".spaces summary").click()
    expect(eve.get_by_role("link", name="New space")).to_have_count(0)
    founder.set_viewport_size(PHONE["viewport"])
    choose(founder, "Accounts")
    row_of(founder, "eve").get_by_label("Make spaces").check()
    click(founder, "Save", within=row_of(founder, "eve"))
    expect(row_of(founder, "eve").get_by_label("Make spaces")).to_be_checked()
    check_accessible_and_fits(founder)
    eve.reload()
    eve.locator(".spaces summary").click()
    expect(eve.get_by_role("link", name="New space")).to_be_visible()
    for action in ("Disable", "Erase"):
        row_of(founder, "eve").get_by_role("button", name=action).click()
        agree(founder, action)
    expect(founder.locator(".toast").last).to_contain_text("The account is erased")
    expect(row_of(founder, "eve")).to_have_count(0)


def test_an_invitation_outlasts_a_reload_and_can_be_replaced(founder, open_page):
    first = invite(founder, "finn")
    founder.set_viewport_size(PHONE["viewport"])
    founder.reload()
    assert shown_link(founder) == first
    click(founder, "New password link", within=row_of(founder, "finn"))
    check_accessible_and_fits(founder)
    finn = open_page()
    assert finn.goto(first).status == 404
    join(finn, shown_link(founder))

    choose(finn, "Sign out", "button")
    second_tab = finn.context.new_page()
    second_tab.goto(finn.url)
    for tab in (finn, second_tab):
        sign_in(tab, "finn", PASSWORD)
        expect(tab.locator(".account summary")).to_have_text("finn")


@pytest.mark.presses("review_share", "review_decide")
def test_a_contributor_shares_proposals_and_a_reviewer_confirms(founder, open_page, installed):
    dana, rules = join(open_page(), invite(founder, "dana")), ["Pin every dependency.", "Never deploy on a Friday."]

    async def propose(client):
        session = await result_of(client, "session_create", title="Private")
        for number, rule in enumerate(rules):
            said = {"role": "user", "body": f"Between us. {rule}", "clientId": str(number)}
            await result_of(client, "session_append", sessionId=session["id"], **said)
            await result_of(client, "remember", title=rule, body=rule, kind="preference", quote=rule)

    installed.agent(propose, "--user", "dana", "--space", "Harbour")
    go(founder, "Review")
    expect(founder.locator("main")).to_contain_text("Nothing is waiting.")
    go(dana, "Review")
    press(dana, "a")
    expect(dana.locator(".toast")).to_have_text("Shared with the space.")
    founder.reload()
    expect(founder.locator("#bulk li")).to_have_text([re.compile(rules[1])])
    dana.get_by_role("checkbox", name=rules[0]).check()
    click(dana, "Share ticked")
    expect(dana.get_by_role("button", name="Share ticked")).to_have_count(0)
    founder.reload()
    expect(founder.locator("#bulk li")).to_have_count(2)
    expect(founder.locator("main")).not_to_contain_text("Between us")
    press(founder, "a")
    go(dana, "Library")
    expect(dana.locator("main")).to_contain_text(rules[0])
