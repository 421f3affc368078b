from playwright.sync_api import expect

from tests.browser.steps import go, select_text
from tests.installation import ROOT


def test_from_an_imported_note_to_an_agents_recall(installation, visit):
    installation.run("space", "create", "Boats")
    assert installation.run("import", ROOT / "tests/fixtures/notes")["sources"] == 1
    page = visit()
    go(page, "Workshop")
    page.get_by_role("link", name="Harbour").click()
    select_text(page, "闸门在高潮前两小时开启。")
    expect(page.get_by_label("Quote")).to_have_value("闸门在高潮前两小时开启。")

    page.get_by_label("Title").fill("t" * 161)
    page.get_by_role("button", name="Save for review").click()
    expect(page.locator(".toast")).to_contain_text("the limit is 160")
    page.get_by_label("Title").fill("闸门时间")
    page.get_by_role("button", name="Save for review").click()
    expect(page.locator("#passage")).to_have_text("闸门在高潮前两小时开启。")

    go(page, "Review")
    for key, shown in [("r", "Nothing is waiting"), ("u", "Does the passage support"), ("a", "Nothing is waiting")]:
        page.keyboard.press(key)
        expect(page.get_by_text(shown)).to_be_visible()

    go(page, "Library")
    page.get_by_label("Search memories", exact=True).fill("高潮")
    expect(page.locator("#results mark")).to_have_text("高潮")
    (entry,) = installation.call("context_get", query="闸门什么时候开？")["entries"]
    assert (entry["title"], entry["evidence"][0]["quote"]) == ("闸门时间", "闸门在高潮前两小时开启。")
