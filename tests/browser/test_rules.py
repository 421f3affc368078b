import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, type_into
from tests.support.installation import Installation


@pytest.mark.presses("rules_import", "rules_export")
def test_the_first_page_leads_to_rules_in_and_out(open_page, tmp_path):
    installation = Installation(tmp_path / "data")
    space = installation.run("space", "create", "Work")["id"]
    (shop := tmp_path / "shop").mkdir()
    (shop / "CLAUDE.md").write_text("- Use uv, never pip.")
    with installation.serve() as server:
        page = open_page(server)
        page.goto(f"/s/{space}/")
        click(page, "Bring in the rules that you have", "link")
        type_into(page.get_by_label("The clone's full path"), str(shop))
        click(page, "Propose its rules")
        expect(page.get_by_text("New rules: 1.")).to_be_visible()
        page.keyboard.press("a")
        expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
        page.goto(f"/s/{space}/workshop/rules/")
        type_into(page.get_by_label("Repository"), "shop")
        click(page, "Show")
        type_into(page.get_by_label("The file's full path"), str(shop / "AGENTS.md"))
        click(page, "Write them to the file")
        expect(page.get_by_text("Rules in the block of")).to_be_visible()
    assert "- Use uv, never pip." in (shop / "AGENTS.md").read_text()
