import re

import pytest
from playwright.sync_api import expect

from chat.capture import withheld
from knowledge import memories
from tests.browser.steps import click, go, press, type_into, visit
from tests.support import make


@pytest.mark.presses("memory_standing")
def test_a_memory_is_made_standing_and_shows_in_that_repositorys_brief(page, space):
    rule = make.memory(space, "Never push to main.", kind="rule")
    visit(page, "memory", space, rule)
    page.get_by_text("Put it first in every session").click()
    type_into(page.get_by_label("Only in this repository"), "git@github.com:tide/shop.git")
    click(page, "Make it standing")
    go(page, "Agents")
    click(page, "The brief", "link")
    expect(page.get_by_text("The brief is empty.")).to_be_visible()
    type_into(page.get_by_label("Repository"), "shop")
    press(page, "Enter")
    expect(page.locator("pre")).to_contain_text("Never push to main.")
    click(page, "Never push to main.", "link")
    page.get_by_text("Change where it stands").click()
    click(page, "Let it take its turn")
    assert not memories.reload_memory(rule).is_standing


@pytest.mark.parametrize(("kind", "button"), [("rule", "Save and confirm"), ("preference", "Confirm A")])
def test_an_agents_suggestion_is_taken_up_on_its_card(page, space, kind, button):
    make.said(space, "Always answer in French.")
    make.call(
        space, "remember", title="French", body="Answer in French.", kind=kind, quote="answer in French", always=True
    )
    visit(page, "review", space)
    expect(page.get_by_text("You said this")).to_be_visible()
    page.get_by_label("Make it standing").check()
    click(page, button)
    assert (space.memories.get().status, space.memories.get().is_standing) == ("accepted", True)


@pytest.mark.presses("hooks_pause")
def test_the_page_shows_a_prompts_additions_and_pauses_the_hooks(page, space):
    make.memory(space, "The tide server listens on port 7412.", "Tide port")
    make.hook(space, "UserPromptSubmit", "Which port does the tide server use?")
    visit(page, "agents", space)
    expect(page.locator(".given")).to_contain_text("Tide port")
    click(page, "Pause hooks")
    assert withheld.is_paused(space)
    click(page, "Resume hooks")
    assert not withheld.is_paused(space)


def test_the_delete_dialog_asks_about_quoted_sentences(page, space):
    said = make.said(space, "Always answer in French.")
    made = make.call(space, "remember", title="French", body="In French.", kind="preference", quote="answer in French")
    memory = memories.accept(memories.get_memory(space, made["ref"]))
    visit(page, "session_delete", space, said.session)
    page.get_by_label("Delete the sentences too").check()
    click(page, "Delete for good")
    assert (memories.reload_memory(memory).status, space.sources.count()) == ("pending", 0)
    visit(page, "review", space)
    click(page, "Delete this memory for good…", "link")
    click(page, "Delete for good")
    assert not space.memories.exists()


@pytest.mark.presses("hooks_suggest")
def test_a_prompts_rule_is_suggested_until_the_switch_is_turned_off(page, space):
    make.hook(space, "UserPromptSubmit", "Never use pip.")
    visit(page, "review", space)
    expect(page.get_by_text("Suggested by Xingxi")).to_be_visible()
    page.get_by_label("Make it standing").check()
    click(page, "Confirm A")
    assert space.memories.get().standing_in == "shop"
    go(page, "Agents")
    for button, suggests in [("Stop suggesting", False), ("Suggest from prompts", True)]:
        click(page, button)
        space.refresh_from_db()
        assert space.suggests is suggests


def test_what_was_kept_in_a_host_is_undone_on_its_card(page, space):
    notice = make.hook_output(space, "UserPromptSubmit", "no, we use uv here")["systemMessage"]
    make.hook(space, "UserPromptSubmit", re.search(r"keep \w{4}", notice)[0])
    page.goto(notice[notice.index("/s/") :])
    expect(page.get_by_text("Confirmed through Claude Code")).to_be_visible()
    click(page, "Undo")
    expect(page.get_by_text("Does the passage support the claim?")).to_be_visible()
    assert space.memories.get().status == "pending"
