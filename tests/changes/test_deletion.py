"""What is deleted is gone everywhere, and takes nothing else with it."""

import pytest

from chat import sessions
from chat.transcripts import save_as_source
from knowledge import memories, sources
from knowledge.memories import deletion
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Source
from spaces.lib.errors import NotFoundError
from tests.support import make
from tests.support.traces import tables_holding
from tests.xingxi.importing.helpers import import_files


def test_a_correction_outlives_its_conversation_without_the_deleted_text(owner, space):
    message = make.said(space, "I live in zqx")
    make.change(message, "I live in Chengdu", "change")
    latest = make.change(message, "I live in Shanghai", "change")
    assert "I live in Shanghai" in owner.get(make.url("session_delete", space, message.session)).text
    sessions.delete_session(message.session)
    assert (tables_holding("zqx"), make.in_force(space, "live")) == ([], ["I live in Shanghai"])
    again = make.url(
        "change_write", space, make.call(space, "memory_change_read", changeId=make.id_of(latest))["target"]["id"]
    )
    assert again in owner.get(make.url("change", space, latest)).text
    revision = owner.get(again).context["form"]["revision"].value()
    owner.post(again, {"kind": "change", "body": "I live in Wuhan", "revision": revision, "confirm": 1})
    assert make.in_force(space, "live") == ["I live in Wuhan"]


def test_a_saved_copy_of_a_deleted_message_still_comes_with_its_change(space):
    message = make.said(space, "I live in Beijing")
    save_as_source(message.session)
    make.change(message, "Chengdu")
    sessions.delete_session(message.session)
    assert make.call(space, "source_search", query="Beijing")["passages"][0]["changes"][0]["body"] == "Chengdu"


def test_a_change_with_neither_text_nor_target_left_goes(space):
    message = make.said(space, "Port 80")
    make.change(message, "8080", evidence=make.said(space, "8080", session=message.session))
    sessions.delete_session(message.session)
    assert space.records.count() == 0


@pytest.mark.django_db(transaction=True)
def test_token_totals_stay_and_other_reference_records_note_the_deletion(owner, space, model):
    first = make.reply(space, "The heron is back")
    second = make.reply(space, "Which heron?")
    sessions.delete_session(first.session)
    assert owner.get(make.url("model_settings", space)).context["totals"] == {"calls": 2, "sent": 22, "received": 14}
    assert "1 item that the model was given has" in owner.get(make.url("reference_record", space, second)).text


def test_a_lesson_that_holds_a_password_is_deleted_with_its_versions_twin_and_submission(owner, space):
    def submit(title):
        made = make.call(space, "memory_submit", title=title, facts=[{"type": "action", "text": "password=zqx12345"}])
        return memories.accept(memories.get_memory(space, made["draftId"]))

    lesson = memories.merge(submit("Twin"), submit("Login"))
    memories.edit(lesson, Wording("Login", "Ask for the password", "experience"), 1)
    make.call(space, "memory_recall", task="login password")
    make.call(space, "memory_feedback", knowledgeId=lesson.number, feedbackType="wrong", comment="zqx12345 leaked")
    make.change(memories.reload_memory(lesson), "Use the vault")
    dialog = owner.get(url := make.url("memory_delete", space, lesson)).text
    assert all(name in dialog for name in ("Twin", "Use the vault"))
    owner.post(url, {"revision": 2})
    assert (tables_holding("zqx"), make.in_force(space, "vault")) == ([], ["Use the vault"])
    assert all(owner.get(make.url(name, space)).status_code == 200 for name in ("timeline", "changes", "agents"))
    with pytest.raises(NotFoundError):
        make.call(space, "knowledge_read", entryId=make.id_of(lesson))
    assert make.pending(space, "Next").number == 3


def test_a_deleted_memorys_source_stays_and_keeps_its_change(space):
    memory = make.memory(space, "Port 80")
    make.change(memory, "8080")
    deletion.delete_memory(memory)
    assert make.call(space, "source_search", query="port")["passages"][0]["changes"][0]["body"] == "8080"


def test_a_files_earlier_texts_and_their_flag_notes_go_with_its_source(owner, space):
    import_files(space, {"n.md": b"The code is zqx."})
    quotes = [make.quote(space.sources.get()), make.quote(make.source(space, "There is a code."))]
    memory = memories.accept(
        memories.propose(space, Wording("Code", "There is one", "concept"), quotes, Memory.Author.OWNER)
    )
    for text in (b"The code is gone, zqx2.", b"No code."):
        import_files(space, {"n.md": text})
    source = Source.objects.of(space).latest("pk")
    assert "earlier texts of its file go too: 2" in owner.get(make.url("source_delete", space, source)).text
    sources.delete_source(source)
    assert (tables_holding("zqx"), make.recalled(space, "code")) == ([], [memory.body])


@pytest.mark.django_db(transaction=True)
def test_an_answer_that_repeated_a_deleted_statement_stays_marked(space, model):
    message = make.said(space, "我的车是红色的特斯拉。我女儿叫小雨。")
    model.says("你的车是红色的特斯拉。")
    answer = make.reply(space, "我的车是什么颜色？")
    make.change(message, "我的车是蓝色的比亚迪。", passage="我的车是红色的特斯拉。")
    sessions.delete_session(message.session)
    make.reply(space, "还有呢？", answer.session)
    assert "⟦No longer stands: 你的车是红色的特斯拉。⟧" in model.last_prompt
