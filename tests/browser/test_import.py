from playwright.sync_api import expect

from tests.browser.steps import go
from tests.installation import ROOT


def test_a_folder_is_previewed_then_imported(installation, visit):
    installation.run("space", "create", "Boats")
    page = visit()
    go(page, "Workshop")
    page.get_by_label("Choose a folder").set_input_files(ROOT / "tests/fixtures/notes")
    expect(page.get_by_role("heading", name="This would be added")).to_be_visible()
    assert installation.run("search", "gate")["passages"] == []
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Import finished")).to_be_visible()
    assert installation.run("search", "gate")["passages"][0]["title"] == "Harbour"
    assert list((installation.folder / "uploads").iterdir()) == []
