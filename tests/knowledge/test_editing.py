import pytest

from knowledge import memories
from knowledge.memories import Wording
from knowledge.models.lesson import Fact, Lesson, Scope
from tests.support import make


def differences(page, name="differences"):
    return dict(page.context[name])


def fields_of(page):
    return {field.name: field.value() or "" for field in page.context["form"]}


def test_versions_are_compared_from_earlier_to_later_whichever_is_open(owner, space):
    memory = make.memory(space, "Use Redis", "T")
    memories.edit(memory, Wording("T", "Use SQLite", "concept"), 1)
    for query in [{}, {"new": 1}, {"new": 1, "old": 2}]:
        page = owner.get(make.url("memory_history", space, memory), query)
        assert differences(page) == {"Text": "Use <del>Redis</del><ins>SQLite</ins>"}


def test_tags_and_scope_are_compared(owner, space):
    memory = make.memory(space, "Pool it", "T", "rule")
    memories.edit(memory, Wording("T", "Pool it", "rule", Lesson(tags=["ops"], scope=Scope("shop")).extras), 1)
    page = owner.get(make.url("memory_history", space, memory))
    assert differences(page) == {"Repository": "<ins>shop</ins>", "Tags": "<ins>ops</ins>"}


def test_a_conflict_shows_and_keeps_the_other_tabs_kind_and_facts(owner, space):
    memory = make.memory(space, "Pool it", "T")
    url = make.url("memory_edit", space, memory)
    typed = fields_of(owner.get(url)) | {"title": "Mine"}
    lesson = Lesson([Fact("rule", "Pool it")])
    memories.edit(memory, Wording("T", "Pool it", "rule", lesson.extras), 1)
    page = owner.post(url, typed)
    assert (page.status_code, list(differences(page, "their_edit"))) == (409, ["Kind", "Text"])
    assert list(differences(page, "my_edit")) == ["Title"]
    owner.post(url, fields_of(page))
    memory = memories.reload_memory(memory)
    assert (memory.title, memory.kind, memory.lesson) == ("Mine", "rule", lesson)


def test_two_tabs_edits_of_different_lines_both_survive(owner, space):
    memory = make.memory(space, "One\nTwo\nThree\nFour", "T")
    url = make.url("memory_edit", space, memory)
    typed = fields_of(owner.get(url)) | {"body": "One\nTwo\nThree\nFour of mine"}
    memories.edit(memory, Wording("T", "One, theirs\nTwo\nThree\nFour of theirs", "concept"), 1)
    assert fields_of(owner.post(url, typed))["body"] == "One, theirs\nTwo\nThree\nFour of mine"


def test_what_another_tab_wrote_in_place_of_a_line_survives_my_edit_of_that_line(owner, space):
    memory = make.memory(space, "Ask at the desk.\nA shelf costs 42 euros.", "T")
    url = make.url("memory_edit", space, memory)
    typed = fields_of(owner.get(url)) | {"body": "Ask at the desk.\nA shelf costs 44 euros."}
    memories.edit(memory, Wording("T", "Ask at the desk.\nBook by Monday.", "concept"), 1)
    offered = fields_of(owner.post(url, typed))["body"]
    assert sorted(offered.splitlines()) == ["A shelf costs 44 euros.", "Ask at the desk.", "Book by Monday."]


def test_an_edit_is_not_saved_into_a_memory_that_was_merged_away(owner, space):
    kept, duplicate = make.memory(space, "Tea", "Survivor"), make.memory(space, "Tea again")
    url = make.url("memory_edit", space, duplicate)
    typed = fields_of(owner.get(url)) | {"body": "My typed text"}
    memories.merge(duplicate, kept)
    page = owner.post(url, typed)
    assert (page.status_code, "My typed text</textarea>" in page.text, "Survivor" in page.text) == (409, True, True)
    assert memories.reload_memory(duplicate).revision == 1


def test_a_change_confirmed_while_the_editor_was_open_is_asked_about(owner, space):
    memory = make.memory(space, "Port 80")
    url = make.url("memory_edit", space, memory)
    typed = fields_of(owner.get(url)) | {"body": "Port 443"}
    make.change(memory, "It is 443")
    owner.post(url, fields_of(owner.post(url, typed)) | {"settles": "yes"})
    assert make.recalled(space, "port") == ["Port 443"]


@pytest.mark.parametrize(
    ("decide", "status", "told"),
    [
        (memories.archive, "pending", "You had archived “T”. It is back in review."),
        (memories.accept, "accepted", "You had already confirmed “T”."),
        (memories.reopen, "pending", "“T” was already waiting"),
    ],
)
def test_writing_a_memory_again_says_what_became_of_it(owner, space, decide, status, told):
    memory = decide(make.pending(space, "Tides turn", "T"))
    fields = {"title": "T", "kind": "concept", "body": "Tides turn", "quote": "Tides"}
    page = owner.post(make.url("memory_create", space, space.sources.get()), fields, follow=True)
    assert (told in page.text, memories.reload_memory(memory).status) == (True, status)


@pytest.mark.parametrize(("title", "after"), [("Keep files under 50 lines", "Keep files under 80 lines"), ("50", "50")])
def test_a_title_that_copied_the_text_follows_its_edit(owner, space, title, after):
    memory = make.memory(space, "Keep files under 50 lines.", title)
    fields = {"title": title, "body": "Keep files under 80 lines.", "kind": memory.kind, "revision": 1}
    owner.post(make.url("memory_edit", space, memory), fields)
    assert memories.reload_memory(memory).title == after
