import json

import pytest
from playwright.sync_api import expect

from spaces import preferences
from spaces.lib.folder import data_folder
from spaces.llm import model_settings
from spaces.models import Space
from spaces.search.embeddings import state
from tests.browser.steps import agree, click, press, type_into, visit
from tests.support.model_server import model_server
from xingxi.ops import backups


@pytest.mark.presses("model_settings")
def test_typing_a_local_models_address_chooses_it(page, space):
    visit(page, "model_settings", space)
    with model_server() as local:
        type_into(page.get_by_label("Address"), local.url)
        page.keyboard.press("Tab")
        page.keyboard.type("scripted")
        expect(page.get_by_label("On this computer")).to_be_checked()
        click(page, "Save and test")
    expect(page.get_by_text("Connected. The model is available.")).to_be_visible()
    assert model_settings.get_chosen_model() == {"url": local.url, "model": "scripted"}


@pytest.mark.presses("model_clear_key")
def test_a_key_is_saved_and_cleared_after_a_question(page, space):
    visit(page, "model_settings", space)
    type_into(page.get_by_label("Key", exact=True), "sk-made-up-for-this-test")
    click(page, "Save")
    page.get_by_role("button", name="Clear the key").click()
    assert model_settings.read_key() == "sk-made-up-for-this-test"
    agree(page, "Clear the key")
    assert model_settings.read_key() == ""


@pytest.mark.presses("model_settings", "model_clear_key")
def test_a_local_servers_key_and_context_are_saved_and_its_key_alone_is_cleared(page, space):
    visit(page, "model_settings", space)
    type_into(page.get_by_label("Key", exact=True), "sk-made-up-for-this-test")
    with model_server() as local:
        local.key = "pier"
        type_into(page.get_by_label("Address"), local.url)
        type_into(page.locator("[name=local_model]"), "scripted")
        type_into(page.get_by_label("Context size"), "8192")
        type_into(page.get_by_label("Key, if the server needs one"), "pier")
        click(page, "Save and test")
    expect(page.get_by_text("Connected. The model is available.")).to_be_visible()
    assert model_settings.require_job_options()["context"] == 8192
    page.get_by_role("button", name="Clear the local key").click()
    agree(page, "Clear the local key")
    expect(page.get_by_text("do that in the model's server")).to_be_visible()
    assert (model_settings.read_local_key(local.url), model_settings.read_key()) == ("", "sk-made-up-for-this-test")


@pytest.mark.presses("agent_setup", "key_revoke")
def test_an_agent_key_is_made_and_revoked_after_a_question(page, space):
    visit(page, "agent_setup", space)
    type_into(page.get_by_label("Name"), "Build server")
    click(page, "Create a key")
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("Build server")
    assert space.agent_keys.count() == 1
    agree(page, "Revoke")
    assert space.agent_keys.count() == 0


@pytest.mark.presses("agent_preview", "agent_connect", "agent_disconnect")
def test_an_agent_is_previewed_connected_and_disconnected(page, space, served, tmp_path):
    visit(page, "agent_setup", space)
    row = page.get_by_role("list", name="Connections").get_by_role("listitem").filter(has_text="Codex")
    expect(row).to_contain_text("Not connected")
    page.get_by_label("Agent", exact=True).select_option("Codex")
    click(page, "Preview")
    expect(page.locator("#preview")).to_contain_text(
        f"Each prompt and final answer in Codex is recorded in {space.name}"
    )
    expect(page.locator("#preview")).to_contain_text(str(served.home / ".codex/config.toml"))

    page.get_by_label("Record conversations").uncheck()
    type_into(page.get_by_label("Project folder"), str(tmp_path))
    press(page, "Enter")
    expect(page.locator("#preview")).to_contain_text("No prompt or answer in Codex")
    assert list(tmp_path.iterdir()) == []

    click(page, "Connect")
    expect(row).to_contain_text(f"{space.name} · Records no conversations")
    expect(row).to_contain_text("/hooks")
    hooks = json.loads((tmp_path / ".codex/hooks.json").read_text())["hooks"]
    assert list(hooks) == ["SessionStart", "UserPromptSubmit", "SubagentStart", "PostToolUse"]

    row.get_by_role("button", name="Disconnect").click()
    agree(page, "Disconnect")
    expect(row).to_contain_text("Not connected")
    assert list(tmp_path.iterdir()) == []
    assert not (served.home / ".codex").exists()


@pytest.mark.presses("semantic_settings")
def test_embeddings_refuse_a_wrong_folder_and_are_switched_off_after_a_question(page, space, tmp_path):
    visit(page, "semantic_settings", space)
    type_into(page.get_by_label("Or a folder that holds one"), str(tmp_path))
    click(page, "Download and switch on")
    expect(page.locator(".toast.error")).to_be_visible()
    state.note_fault("The model's folder has gone.")
    preferences.put("semantic", {"model": str(tmp_path), "is_folder": True, "generation": "1"})
    page.reload()
    page.get_by_role("button", name="Switch off").click()
    agree(page, "Switch off")
    assert state.get_choice() is None


@pytest.mark.presses("backups")
def test_a_backup_is_made_and_verified(page, space):
    visit(page, "backups", space)
    click(page, "Back up now")
    (backup,) = [each for each in backups.list_backups(data_folder()) if "daily" not in each.path.name]
    expect(page.locator("pre").first).to_contain_text(f"backup restore {backup.path} --to")
    page.get_by_role("button", name="Verify").first.click()
    expect(page.get_by_text("The backup is whole.")).to_be_visible()


@pytest.mark.presses("space_settings", "space_delete")
def test_a_space_is_renamed_and_deleted(page, space):
    visit(page, "space_settings", space)
    type_into(page.get_by_label("Name"), "Doomed")
    click(page, "Save")
    assert Space.objects.get(pk=space.pk).name == "Doomed"
    page.get_by_text("Delete this space").click()
    type_into(page.get_by_label("to confirm"), "Doomed")
    click(page, "Delete for good")
    assert not Space.objects.filter(pk=space.pk).exists()


@pytest.mark.presses("set_language")
def test_the_language_switch_stays_on_the_page(page, space):
    visit(page, "library", space)
    page.get_by_role("button", name="中文").click()
    expect(page.get_by_role("heading", name="星册")).to_be_visible()
