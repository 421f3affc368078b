"""One message is deleted, and the rest of its conversation stays."""

import pytest

from chat import deletion, replies, sessions, summaries
from knowledge import memories
from knowledge.memories import Wording
from spaces.lib.errors import AppError
from tests.support import make
from tests.support.traces import tables_holding

GONE = deletion.PLACEHOLDER


def delete(owner, message, **choices):
    return owner.post(make.url("message_delete", message.record.space, message), choices, follow=True)


@pytest.mark.parametrize(("choices", "answer"), [({"answers": "on"}, GONE), ({}, "Noted.")])
def test_its_words_are_gone_and_the_other_turns_keep_their_order(owner, space, choices, answer):
    turns = make.talk(space, "Hello", "Hi.", "The safe opens with quokka", "Noted.", "Lunch at noon?", "Yes.")
    assert "This message was deleted." in delete(owner, turns[2], **choices).text
    assert make.transcripts(space) == [["Hello", "Hi.", GONE, answer, "Lunch at noon?", "Yes."]]
    assert (tables_holding("quokka"), make.quotes(space, "deleted message")) == ([], [])
    assert make.quotes(space, "lunch") == ["Lunch at noon?"]


def test_a_conversation_that_was_named_after_it_is_renamed(owner, space):
    session = sessions.create_session(space)
    first = make.said(space, "The safe opens with quokka", session=session)
    make.said(space, "Lunch at noon?", session=session)
    delete(owner, first)
    assert (space.threads.get().title, tables_holding("quokka")) == ("Lunch at noon?", [])


def test_a_summary_loses_only_the_items_that_quote_it(owner, space):
    first, _answer, last = make.talk(space, "I own a kayak", "Good.", "I own a quokka")
    points = [summaries.Point("user", each.body, [make.quote(each)]) for each in (first, last)]
    summaries.set_status(summaries.save([first, last], points), "accepted")
    delete(owner, last)
    assert [item["body"] for item in make.call(space, "summary_recall", query="own")["items"]] == ["I own a kayak"]
    assert tables_holding("quokka") == []


@pytest.mark.parametrize(("choice", "statuses"), [("keep", ["accepted"]), ("delete", ["pending"]), ("memories", [])])
def test_the_owner_chooses_what_becomes_of_a_memory_that_quotes_it(owner, space, choice, statuses):
    message = make.said(space, "I see the vet on Thursdays. The safe opens with quokka")
    evidence = make.quote(message, "I see the vet on Thursdays.")
    memories.write(space, Wording("Vet day", "Thursdays.", "concept"), evidence, confirm=True)
    assert "Vet day" in owner.get(make.url("message_delete", space, message)).text
    delete(owner, message, quotes=choice)
    assert (list(space.memories.values_list("status", flat=True)), tables_holding("quokka")) == (statuses, [])


def test_a_kept_answer_does_not_bring_back_what_its_question_had_corrected(owner, space):
    question, _answer = make.talk(space, "I live in Leeds", "Since you live in Leeds, take the tram.")
    make.change(question, "I live in York")
    delete(owner, question)
    assert make.found(space, "tram") == []


def test_an_agent_that_sends_it_again_does_not_bring_it_back(owner, space):
    session = sessions.create_session(space, "Talk")
    turn = {"sessionId": str(session.uuid), "role": "user", "body": "A quokka", "clientId": "1"}
    make.call(space, "session_append", **turn)
    delete(owner, session.messages.get())
    make.call(space, "session_append", **turn)
    assert (make.transcripts(space), tables_holding("quokka")) == ([[GONE]], [])


@pytest.mark.django_db(transaction=True)
def test_it_leaves_the_reference_records_and_cannot_be_answered_again(owner, space, model):
    answer = make.reply(space, "The safe opens with quokka")
    delete(owner, answer.reply.question, answers="on")
    with pytest.raises(AppError, match="no message to reply to"):
        replies.retry(answer.session)
    make.reply(space, "What opens the safe?", answer.session)
    assert ("quokka" in str(model.requests[-1]), tables_holding("quokka")) == (False, [])
