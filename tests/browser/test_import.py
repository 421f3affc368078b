import os
import re
import zipfile

import pytest
from django.conf import settings
from playwright.sync_api import expect

from tests.browser.steps import click, type_into, visit
from tests.support import make
from tests.support.installation import ROOT
from tests.support.site import serve_site
from xingxi.importing import uploads


def choose(page, button, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_text(button, exact=True).click()
    chooser.value.set_files(path)


@pytest.mark.presses("import_upload", "import_start")
def test_a_folder_is_previewed_then_imported(page, space):
    visit(page, "workshop", space)
    choose(page, "Choose a folder", ROOT / "tests/fixtures/notes")
    expect(page.get_by_role("heading", name="This would be added")).to_be_visible()
    assert make.passages(space, "gate") == []
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Import finished")).to_be_visible()
    assert space.sources.get().title == "Harbour"
    assert list((settings.DATA_DIR / "uploads").glob(f"{space.uuid}*")) == []


def test_a_hidden_folder_is_sent_without_its_hidden_files_and_settings(page, space, tmp_path):
    (tmp_path / ".tool/notes").mkdir(parents=True)
    for name in ("notes/harbour.md", "notes/.draft.md", "auth.json"):
        (tmp_path / ".tool" / name).write_text("The north gate is open.")
    visit(page, "workshop", space)
    choose(page, "Choose a folder", tmp_path / ".tool")
    expect(page.get_by_role("heading", name="This would be added")).to_be_visible()
    (batch,) = (settings.DATA_DIR / "uploads").glob(f"{space.uuid}*")
    assert uploads.staged(space, batch.name.removeprefix(f"{space.uuid}-")) == [".tool/notes/harbour.md"]


def test_a_second_preview_promises_nothing(page, space):
    visit(page, "workshop", space)
    choose(page, "Choose a folder", ROOT / "tests/fixtures/notes")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("heading", name="Import finished").wait_for()
    visit(page, "workshop", space)
    choose(page, "Choose a folder", ROOT / "tests/fixtures/notes")
    expect(page.get_by_role("heading", name="Nothing would be added")).to_be_visible()


@pytest.mark.presses("import_job")
def test_a_cancelled_import_tells_what_it_added_and_stays_in_the_list(page, space, tmp_path):
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as archive:
        for number in range(1_000):
            archive.writestr(f"{number}.md", f"Note {number}")
    visit(page, "workshop", space)
    choose(page, "Choose files", tmp_path / "notes.zip")
    page.get_by_role("button", name="Import").click(timeout=60_000)
    make.eventually(space.sources.exists)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("This much was added, and stays.")).to_be_visible()
    added = space.sources.count()
    assert added < 1_000
    expect(page.locator(".figures dd")).to_have_text(str(added))
    click(page, "Imports", "link")
    expect(page.locator("main li")).to_contain_text(re.compile(rf"notes.zip\s+Sources {added}\s.*Cancelled", re.DOTALL))
    assert list((settings.DATA_DIR / "uploads").glob(f"{space.uuid}*")) == []


def test_the_commands_imports_are_listed_too(page, space, served):
    served.run("import", ROOT / "tests/fixtures/notes", "--space", space.uuid)
    visit(page, "imports", space)
    click(page, "notes", "link")
    expect(page.locator(".figures dd")).to_have_text("1")


def test_the_preview_names_a_guessed_encoding_and_takes_the_right_one(page, space, tmp_path):
    text = "Before the long weekend, ask Иван Петрович whether the north gate stays open."
    (tmp_path / "todo.org").write_bytes(text.encode("cp1251"))
    visit(page, "workshop", space)
    choose(page, "Choose files", tmp_path / "todo.org")
    expect(page.locator(".notice.warn")).to_contain_text(re.compile(r"read as Windows-1252.*todo.org", re.DOTALL))
    page.get_by_label("Encoding of files").select_option("cp1251")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Import finished")).to_be_visible()
    assert space.sources.get().body == text


def test_back_after_an_import_shows_the_import_and_not_its_preview(page, space):
    visit(page, "workshop", space)
    choose(page, "Choose a folder", ROOT / "tests/fixtures/notes")
    page.get_by_role("button", name="Import").wait_for()
    preview = page.url
    page.get_by_role("button", name="Import").click()
    page.get_by_role("heading", name="Import finished").wait_for()
    with page.expect_response(preview), page.expect_event("load"):
        page.go_back()
    expect(page.get_by_role("heading", name="Import finished")).to_be_visible()
    expect(page.get_by_role("button", name="Import")).to_have_count(0)


def test_back_after_a_cancelled_preview_says_that_it_is_closed(page, space):
    visit(page, "workshop", space)
    choose(page, "Choose a folder", ROOT / "tests/fixtures/notes")
    page.get_by_role("button", name="Import").wait_for()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("Drop files or a folder here").wait_for()
    page.go_back()
    expect(page.get_by_role("heading", name="This preview is closed")).to_be_visible()
    expect(page.get_by_role("button", name="Import")).to_have_count(0)


def test_an_upload_has_its_files_date(page, space, tmp_path):
    (note := tmp_path / "a.md").write_text("Text")
    os.utime(note, (1_600_000_000,) * 2)
    visit(page, "workshop", space)
    choose(page, "Choose files", note)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Import finished")).to_be_visible()
    assert space.sources.get().record.at.timestamp() == 1_600_000_000


@pytest.mark.presses("import_web_page")
def test_a_web_page_is_fetched_by_its_address(page, space):
    visit(page, "workshop", space)
    with serve_site() as site:
        type_into(page.get_by_label("Or the address of a web page"), f"{site}/news")
        click(page, "Fetch the page")
        expect(page.get_by_role("heading", name="Orchard news", level=1)).to_be_visible()
