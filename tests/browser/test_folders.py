import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, type_into, visit
from tests.support import make


@pytest.mark.presses("folders", "folder_stop")
def test_a_folder_is_kept_in_step_until_it_is_stopped(page, space, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    for name, text in {"Gate.md": "Gate code 4711", "Tides.md": "Tides", "bad.docx": "no", "memo.mp3": "x"}.items():
        (vault / name).write_text(text)
    visit(page, "workshop", space)
    click(page, "Folders", "link")
    type_into(field := page.get_by_label("The folder's full path"), f"{vault}s")
    click(page, "Keep in step")
    expect(page.get_by_text("There is no such folder.")).to_be_visible()
    type_into(field, str(vault))
    click(page, "Keep in step")
    row = page.locator("#folders > ul > li")
    expect(row).to_contain_text("Sources 2")

    (vault / "Gate.md").unlink()
    expect(row).to_contain_text("Files gone 1")
    assert make.passages(space, "gate") == []
    row.get_by_text("Skipped 1").click()
    expect(row.get_by_text("The file is damaged")).to_be_visible()
    (vault / "bad.docx").unlink()
    expect(row).not_to_contain_text("Skipped")

    away = vault.rename(tmp_path / "away")
    expect(row).to_contain_text("Missing or empty")
    away.rename(vault)
    expect(row).to_contain_text("In step")

    click(page, "Stop")
    expect(row).to_contain_text("No folder is kept in step.")
    assert make.passages(space, "tides") == ["Tides"]
    click(page, "Sources", "link")
    expect(page.locator("main li", has_text="Gate")).to_contain_text("File gone")
