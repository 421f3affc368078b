import pytest

from chat import sessions
from chat.transcripts import save_as_source
from knowledge import memories
from knowledge.memories.wording import Wording
from mcpbridge.output.results import count_bytes
from spaces.lib import batches
from spaces.lib.errors import AppError
from spaces.services import set_chat_recall
from tests.support import make
from tests.support.traces import tables_holding


def test_a_binding_reopens_its_session_within_one_space(space, outsider):
    first, again, theirs = (make.call(s, "session_open", binding="host:1")["id"] for s in (space, space, outsider))
    assert first == again != theirs


def test_a_retried_append_is_harmless_and_a_reused_id_is_an_error(space):
    message = {"sessionId": make.call(space, "session_create")["id"], "role": "user", "clientId": "1"}
    first = make.call(space, "session_append", **message, body="Hi", createdAt="2024-05-01T08:00")
    assert first == make.call(space, "session_append", **message, body="Hi")
    assert first["createdAt"] == "2024-05-01T08:00:00+08:00"
    with pytest.raises(AppError, match="clientId"):
        make.call(space, "session_append", **message, body="Other")


def test_only_the_users_words_are_recalled_and_verbatim(space, outsider):
    session = make.said(space, "如果我搬到成都的话").session
    make.said(space, "你搬到成都了", session=session, role="assistant")
    assert make.quotes(space, "成都") == make.quotes(space, "") == ["如果我搬到成都的话"]
    assert make.quotes(outsider, "成都") == []


def test_a_long_message_is_quoted_around_the_match(space):
    message = make.said(space, "Filler. " * 500 + "The needle. " + "Filler. " * 500)
    (hit,) = make.call(space, "conversation_recall", query="needle")["messages"]
    assert hit["truncated"] and "needle" in hit["quote"] and hit["quote"] in message.body and len(hit["quote"]) <= 1200


def test_either_switch_takes_chat_out_of_recall_but_not_off_its_page(space):
    session = make.said(space, "Secret plan").session
    sessions.update_session(session, title="", recall_enabled=False)
    assert make.quotes(space, "plan") == []
    sessions.update_session(session, title="", recall_enabled=True)
    assert make.quotes(space, "plan") == ["Secret plan"]
    set_chat_recall(space, False)
    assert make.quotes(space, "plan") == []
    assert make.call(space, "session_read", sessionId=str(session.uuid))["messages"][0]["body"] == "Secret plan"


def test_reading_pages_back_through_every_message(space):
    session = sessions.create_session(space)
    sent = [make.id_of(make.said(space, "汐" * (3000 if n % 5 else 1), session=session)) for n in range(30)]
    read, before = [], ""
    while before is not None:
        result = make.call(space, "session_read", sessionId=str(session.uuid), before=before)
        assert count_bytes(result) <= 60_000
        read, before = [message["id"] for message in result["messages"]] + read, result["nextBefore"]
    assert read == sent


def test_a_saved_range_outlives_its_session_and_the_dialog_says_so(owner, space):
    session = sessions.create_session(space, "Plans")
    _, second, _, fourth = (make.said(space, word, session=session) for word in ("one", "two", "three", "four"))
    source = save_as_source(session, [fourth, second])
    assert "one" not in source.body and "three" in source.body
    assert make.url("source", space, source) in owner.get(make.url("session_delete", space, session)).text
    owner.post(make.url("session_delete", space, session))
    assert (make.quotes(space, "three"), len(make.passages(space, "three"))) == ([], 1)


def test_a_long_session_is_deleted_whole_in_batches(space, monkeypatch):
    monkeypatch.setattr(batches, "SMALLEST", 250)
    first = make.said(space, "zqx")
    for _ in range(3):
        make.said(space, "zqx", session=first.session)
    make.summary(first, "zqx")
    sessions.delete_session(first.session)
    assert (tables_holding("zqx"), space.sessions.count()) == ([], 0)


def confirmed_from(message, title, *more):
    quotes = [make.quote(each) for each in (message, *more)]
    return memories.accept(memories.propose(message.session.space, Wording(title, title, "concept"), quotes, "owner"))


def test_deleting_can_take_the_memories_that_rest_on_nothing_else(owner, space):
    message = make.said(space, "I see the quokka on Thursdays.")
    kept, twin = (confirmed_from(message, title) for title in ("Quokka day", "Quokka again"))
    memories.merge(twin, kept)
    backed = confirmed_from(message, "Thursdays are busy", make.source(space, "Busy on Thursdays."))
    url = make.url("session_delete", space, message.session)
    assert owner.get(url).context["quoting"].independent == [backed]
    owner.post(url, {"quotes": "memories"})
    assert tables_holding("quokka") == tables_holding("Quokka") == []
    assert make.recalled(space, "Thursdays") == ["Thursdays are busy"]
    assert [each.quote for each in backed.record.citations.all()] == ["Busy on Thursdays."]


def test_the_card_of_a_memory_that_lost_its_sentence_offers_to_delete_it(owner, space):
    memory = confirmed_from(message := make.said(space, "I keep bees."), "Bees")
    sessions.delete_session(message.session, keep_quotes=False)
    assert make.url("memory_delete", space, memory) in owner.get(make.url("review", space)).text
