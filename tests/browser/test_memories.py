import pytest
from playwright.sync_api import expect

from knowledge import memories, relations
from tests.browser.steps import agree, click, select_text, type_into, visit
from tests.support import make


def quotes_of(memory):
    return [citation.quote for citation in memory.record.citations.all()]


@pytest.mark.presses("memory_relate", "relation_remove")
def test_a_relation_is_added_and_removed_after_a_question(page, space):
    tea, kettle = make.memory(space, "Tea needs hot water", "Tea"), make.memory(space, "It boils water", "Kettle")
    visit(page, "memory", space, tea)
    click(page, "Add a relation", "link")
    type_into(page.get_by_label("Or your own label"), "needs")
    click(page, "Relate")
    assert [(each.target, each.label) for each in relations.list_memory_relations(tea)] == [(kettle, "needs")]

    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("between “Tea” and “Kettle”")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alertdialog")).to_be_hidden()
    assert relations.list_memory_relations(tea).count() == 1
    page.get_by_role("button", name="Remove").click()
    agree(page, "Remove")
    assert relations.list_memory_relations(tea).count() == 0


@pytest.mark.presses("quote_add", "quote_remove")
def test_a_quote_is_added_and_removed_after_a_question(page, space):
    memory = make.memory(space, "Tides turn")
    make.source(space, "The moon pulls the sea. So they say.", "Almanac")
    visit(page, "memory", space, memory)
    click(page, "Add evidence", "link")
    page.keyboard.press("f")
    page.keyboard.type("moon")
    expect(page.get_by_role("button", name="Cite this")).to_have_count(1)
    type_into(page.get_by_label("Almanac"), "The moon pulls the sea.")
    click(page, "Cite this")
    assert quotes_of(memory) == ["Tides turn", "The moon pulls the sea."]

    page.get_by_role("button", name="Remove").first.click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Remove").last.click()
    agree(page, "Remove")
    assert quotes_of(memory) == ["Tides turn"]


@pytest.mark.presses("memory_merge", "memory_restore")
def test_a_duplicate_is_merged_and_taken_back(page, space):
    kept, duplicate = make.memory(space, "Tea at four", "Tea"), make.memory(space, "Tea is at four", "Tea time")
    visit(page, "memory", space, duplicate)
    page.get_by_text("More", exact=True).click()
    click(page, "Merge into another…", "link")
    click(page, "Merge")
    assert (memories.reload_memory(duplicate).merged_into, quotes_of(kept)) == (kept, ["Tea at four", "Tea is at four"])
    click(page, "Undo the merge")
    assert (memories.reload_memory(duplicate).status, quotes_of(kept)) == ("accepted", ["Tea at four"])


@pytest.mark.presses("memory_archive", "memory_accept")
def test_a_rejected_proposal_is_brought_back_to_review_and_not_into_recall(page, space):
    memory = make.pending(space, "Tides turn")
    visit(page, "memory", space, memory)
    page.get_by_text("More", exact=True).click()
    click(page, "Archive")
    click(page, "Bring back for review")
    assert memories.reload_memory(memory).status == "pending"
    click(page, "Confirm")
    assert make.recalled(space, "tides") == ["Tides turn"]


def test_the_suggested_title_is_the_first_sentence(page, space):
    titles = {
        "Dr. Patel said to rest. Then walk.": "Dr. Patel said to rest",
        "1. Bleed the radiators": "Bleed the radiators",
        "- [ ] Ask J. Smith, e.g. Monday. Or later.": "Ask J. Smith, e.g. Monday",
        "3.5 metres is enough! Really.": "3.5 metres is enough",
        "一、先放气。再加水。": "先放气",
        "It was of use\nin no trial.": "It was of use in no trial",
        "每平\n方米三克。": "每平方米三克",
        "Pack\n- a tent": "Pack",
        "Go on " * 12 + "and on": "Go on " * 9 + "Go on…",
    }
    visit(page, "source", space, make.source(space, "\n\n".join(titles)))
    for quote, title in titles.items():
        select_text(page, quote)
        expect(page.get_by_label("Title")).to_have_value(title)


@pytest.mark.presses("memory_delete")
def test_a_lesson_with_a_password_is_deleted_from_its_card(page, space):
    make.call(space, "memory_submit", facts=[{"type": "action", "text": "Log in with password=hunter2024"}])
    visit(page, "review", space)
    click(page, "Delete this memory for good…", "link")
    click(page, "Delete for good")
    assert space.records.count() == 0
