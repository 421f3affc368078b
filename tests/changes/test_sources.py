"""A source that says the old thing is never withheld, and comes with the change once its words are ticked."""

import pytest

from changes import editor, services
from changes.copies.offers import find_copies
from changes.coverage.covers import RecordSpan
from changes.coverage.marks import find_marks
from changes.services import Statement
from chat.replies.found import list_matches
from knowledge import memories, sources
from knowledge.memories.wording import Wording
from knowledge.models import Source
from knowledge.sources import documents
from knowledge.sources.corrections import save_explanation
from knowledge.sources.documents import Document
from spaces.models.actor import OWNER
from tests.support import make
from tests.support.traces import tables_holding
from tests.xingxi.importing.helpers import import_files
from tests.xingxi.moving.lived_in import bring, export

OLD, NEW = "我住在杭州", "我搬到了成都"
NOTE = f"我叫苏晚，写小说。{OLD}，养了一只猫叫[[年糕]]。我对芒果过敏。"


def offered(target, change=None, find=""):
    return [
        each for each in find_copies(target.record.space, RecordSpan(target.record), change, find) if each.is_source
    ]


def correct(target, body=NEW):
    """As the form does, with its own ticks."""
    copies = [each.extent for each in find_copies(target.record.space, RecordSpan(target.record)) if each.is_ticked]
    statement = Statement("change", "", body)
    return editor.write(
        RecordSpan(target.record), statement, save_explanation, copies, confirm=True, actor=OWNER, revision=None
    )


def beside(space, query="芒果"):
    (passage,) = make.call(space, "source_search", query=query)["passages"]
    return [change["body"] for change in passage.get("changes", [])]


def marked(source):
    found = find_marks(source.space, source.record.current, 0, None)
    return [(mark.passage.text, [each.body for each in mark.changes]) for mark in found]


def save_note(space, text):
    import_files(space, {"me.md": text.encode()})
    return Source.objects.of(space).get(channel="file", record__is_live=True)


@pytest.mark.parametrize(
    ("old", "note", "rows"),
    [
        (OLD, NOTE, [(OLD, True)]),
        (OLD, "- 我住在[[杭州]]\n- 喜欢喝茶", [("- 我住在[[杭州]]", True)]),
        (
            "I live in Leeds.",
            "I live in Leeds. Tea. Yes, I live in Leeds",
            [("I live in Leeds.", True), ("I live in Leeds", True)],
        ),
        ("I live in Leeds.", "Tea is good. I no longer live in Leeds.", [("I no longer live in Leeds.", False)]),
        ("The staging port is 7412", "The port is busy. Staging is slow. Room 7412 is cold.", []),
    ],
)
def test_a_sources_sentences_are_offered_and_ticked_if_they_say_the_same(space, old, note, rows):
    make.source(space, note)
    assert [(each.text, each.is_ticked) for each in offered(make.said(space, old))] == rows


def test_words_that_the_target_quotes_need_no_tick(space):
    assert offered(make.memory(space, OLD)) == []


def test_the_form_finds_a_source_and_keeps_several_ticks_in_it(owner, space):
    note, message = make.source(space, "Home is Hangzhou. Tea is good. West Lake is next door."), make.said(space, OLD)
    values = [offered(message, find=words)[0].value for words in ("Hangzhou", "lake")]
    listed = owner.get(make.url("copy_list", space, message), {"find": "tea", "copy": values}).context["copies"]
    assert [each.is_ticked for each in listed] == [True, True, False]
    fields = {"kind": "change", "body": NEW, "revision": message.record.current.number, "confirm": 1, "copy": values}
    owner.post(make.url("change_write", space, message), fields)
    assert marked(note) == [("Home is Hangzhou", [NEW]), ("West Lake is next door", [NEW])]


def test_a_ticked_note_comes_with_the_change_everywhere(owner, space):
    note = make.source(space, NOTE)
    correct(make.memory(space, OLD))
    assert (make.passages(space, "芒果"), beside(space)) == ([NOTE], [NEW])
    assert [each["body"] for each in make.call(space, "recall", query="芒果")["changes"]] == [NEW]
    assert [each.body for each in list_matches(make.said(space, "芒果过敏")).items[0].changes] == [NEW]
    assert NEW in owner.get(make.url("search", space), {"q": "芒果"}).text
    for page in ("source", "note_star"):
        shown = owner.get(make.url(page, space, note), headers={"HX-Request": "true"}).text
        assert f"<s>{OLD}</s>" in shown
        assert NEW in shown


def test_a_page_marks_what_a_retired_memory_quotes_as_one_passage(space):
    memory = make.memory(space, "I live in Leeds, by the river.")
    make.change(memory, "York")
    assert marked(memory.record.citations.get().version.record.source) == [("I live in Leeds, by the river", ["York"])]


def test_the_mark_follows_the_line_and_goes_with_the_tick_or_the_change(space):
    note, memory = make.source(space, NOTE), make.memory(space, OLD)
    first = correct(memory)
    second = correct(memory, "我搬到了大理")
    assert marked(note) == [(OLD, ["我搬到了大理"])]
    services.archive(first)
    assert beside(space) == ["我搬到了大理"]
    editor.set_copies(second, [])
    assert (beside(space), marked(note)) == ([], [])


def test_the_mark_follows_its_words_through_edits_of_the_file(space):
    save_note(space, NOTE)
    change = correct(message := make.said(space, OLD))
    edited = save_note(space, f"新的开头。\n\n{NOTE.replace('一只猫', '两只猫')}")
    assert (beside(space), marked(edited)) == ([NEW], [(OLD, [NEW])])
    assert [(each.text, each.is_ticked) for each in offered(message, change)] == [(OLD, True)]
    save_note(space, NOTE.replace("杭州", "成都"))
    assert beside(space) == []
    save_note(space, f"{NOTE}又改了回来。")
    assert beside(space) == [NEW]
    editor.set_copies(change, [])
    assert beside(space) == []


def test_a_deleted_note_leaves_no_word_and_the_change_stays(space):
    note = make.source(space, "I live in Leeds with a quokka.")
    change = make.change(message := make.said(space, "I live in Leeds"), "York")
    editor.set_copies(change, [each.extent for each in offered(message)])
    assert beside(space, "quokka") == ["York"]
    sources.delete_source(note)
    assert (tables_holding("quokka"), make.state(change)) == ([], "active")


def test_the_mark_travels_in_the_space_file(space, tmp_path):
    save_note(space, NOTE)
    correct(make.said(space, OLD))
    save_note(space, f"新的开头。{NOTE}")
    assert beside(bring(export(space, tmp_path)).space) == [NEW]


def test_each_mark_stays_through_an_edit_elsewhere_in_the_file(space):
    facts = ["The boat is moored at Oban.", "The cook is Aziz and the engine is a Yanmar."]
    text = "# Boat\n\n" + "\n\n".join(facts)
    note = documents.save(space, Document("boat.md", "Boat", text))
    for fact in facts:
        memory, _before = memories.write(space, Wording(fact, fact, "concept"), make.quote(note, fact), confirm=True)
        make.change(memory, f"Not so: {len(fact)}.")
    note = documents.save(space, Document("boat.md", "Boat", f"{text}\n\nThe sails are new."))
    marks = find_marks(space, note.record.current, 0, None)
    assert [each.passage.text for each in marks] == [each.rstrip(".") for each in facts]
