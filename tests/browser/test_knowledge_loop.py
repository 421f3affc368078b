import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, go, select_text, type_into, visit
from tests.support import make
from tests.support.installation import ROOT


@pytest.mark.presses("memory_create", "review_decide", "review_undo")
def test_from_an_imported_note_to_an_agents_recall(page, space, served):
    assert served.run("import", ROOT / "tests/fixtures/notes", "--space", space.uuid)["sources"] == 1
    visit(page, "workshop", space)
    page.get_by_role("link", name="Harbour", exact=True).click()
    select_text(page, "闸门在高潮前两小时开启。")
    expect(page.get_by_label("Quote")).to_have_value("闸门在高潮前两小时开启。")

    type_into(page.get_by_label("Title"), "t" * 161)
    page.get_by_role("button", name="Save for review").click()
    expect(page.locator(".toast")).to_contain_text("the limit is 160")
    type_into(page.get_by_label("Title"), "闸门时间")
    page.get_by_role("button", name="Save for review").click()
    expect(page.locator("#passage")).to_have_text("闸门在高潮前两小时开启。")

    go(page, "Review")
    for key, shown in [("r", "Nothing is waiting"), ("u", "Does the passage support"), ("a", "Nothing is waiting")]:
        page.keyboard.press(key)
        expect(page.get_by_text(shown)).to_be_visible()

    go(page, "Library")
    type_into(page.get_by_label("Search memories", exact=True), "高潮")
    expect(page.locator("#results mark")).to_have_text("高潮")
    (entry,) = served.call("context_get", spaceId=space.name, query="闸门什么时候开？")["entries"]
    assert (entry["title"], entry["evidence"][0]["quote"]) == ("闸门时间", "闸门在高潮前两小时开启。")


@pytest.mark.presses("space_create", "source_paste")
def test_a_first_start_leads_through_its_first_steps(open_page, installation):
    with installation.serve() as empty:
        page = open_page(empty)
        page.goto("/")
        expect(page.get_by_label("Name")).to_be_focused()
        page.keyboard.type("Mine\n")
        page.get_by_role("link", name="Add material").click()
        type_into(page.get_by_label("Text", exact=True), "Tides turn.")
        page.get_by_role("button", name="Add the source").click()
        select_text(page, "Tides turn.")
        page.get_by_role("button", name="Confirm").click()
        expect(page.get_by_text("Memory confirmed.")).to_be_visible()
        go(page, "Star map")
        expect(page.locator(".steps li:not(.done)")).to_have_count(3)
        page.get_by_role("link", name="Connect an agent").click()
        page.get_by_text("Set up by hand").click()
        expect(page.get_by_text("claude mcp add xingxi")).to_be_visible()
        page.close()  # Before its server, which would cut off a request that is under way.
    assert installation.run("search", "tides")["entries"][0]["title"] == "Tides turn"


@pytest.mark.presses("source_delete")
def test_deleting_a_source_sends_its_memory_back_to_review(page, space):
    memory = make.memory(space, "Tides turn.", "Tides")
    visit(page, "source", space, space.sources.get())
    click(page, "Delete…", "link")
    expect(page.get_by_text("They leave recall, and return to review")).to_be_visible()
    click(page, "Delete for good")
    memory.refresh_from_db()
    assert (space.sources.count(), memory.status) == (0, "pending")
