"""Everything reads a conversation by position, also where that is not the order in which its turns were stored."""

import pytest

from chat import deletion, sessions, transcripts
from chat.summaries import summariser
from knowledge.compilation import cutting
from knowledge.sources.ledger import Material
from spaces.llm import model_settings
from spaces.text import positions
from tests.support import make
from tests.xingxi.moving.lived_in import bring, export, rewrite, rows_in

IN_ORDER = ["Apples", "Beans", "Carrots", "Dates"]


@pytest.fixture
def turns(space):
    """Four messages in reading order, which were stored from the last to the first."""
    session = sessions.create_session(space, "Shopping")
    stored = [make.said(space, body, session=session) for body in reversed(IN_ORDER)]
    positions.move_to_end(session.thread, [message.pk for message in reversed(stored)])
    return list(sessions.list_messages(session))


def test_a_new_turn_comes_last(space, turns):
    make.said(space, "Eggs", session=turns[0].session)
    assert make.transcripts(space) == [[*IN_ORDER, "Eggs"]]


def test_the_page_shows_them_in_order_and_follows_from_the_last(owner, space, turns):
    page = owner.get(make.url("message", space, turns[1]))
    assert [bubble.message.body for bubble in page.context["bubbles"]] == IN_ORDER
    assert f'data-after="{turns[-1].position}"' in page.text


def test_an_agent_pages_back_and_reads_around_a_turn(space, turns):
    session_id, third = str(turns[0].session.uuid), str(turns[2].record.uuid)
    earlier = make.call(space, "session_read", sessionId=session_id, before=third)["messages"]
    assert [message["body"] for message in earlier] == IN_ORDER[:2]
    turn = make.call(space, "read", ref=third)
    assert [each["text"] for each in (*turn["before"], turn, *turn["after"])] == IN_ORDER


def test_a_saved_range_lies_between_its_ends(turns):
    source = transcripts.save_as_source(turns[0].session, [turns[2], turns[0]])
    assert [word for word in source.body.split() if word in IN_ORDER] == IN_ORDER[:3]


def test_the_next_summary_starts_after_the_last(turns, model):
    make.summary(turns[1], "Buy beans")
    assert summariser.choose_next_batch(turns[0].session, model_settings.get_chosen_window()) == turns[2:]


def test_they_are_compiled_in_order(space, turns):
    assert [passage.text for passage in cutting.cut_next_part(Material(space), 10_000).passages] == IN_ORDER


def test_a_placeholder_takes_a_deleted_turns_position(space, turns):
    deletion.delete_messages(turns[0].session, [turns[1]])
    assert make.transcripts(space) == [["Apples", deletion.PLACEHOLDER, "Carrots", "Dates"]]


def test_a_space_file_keeps_the_order(space, turns, tmp_path):
    assert make.transcripts(bring(export(space, tmp_path), name="Copy").space) == [IN_ORDER]


def test_a_space_file_without_positions_is_in_the_order_of_its_lines(space, turns, tmp_path):
    path = export(space, tmp_path)
    rewrite(path, [{name: value for name, value in row.items() if name != "position"} for row in rows_in(path)])
    assert make.transcripts(bring(path, name="Copy").space) == [IN_ORDER[::-1]]


@pytest.mark.sqlite
def test_the_latest_turns_are_read_without_sorting_the_conversation(turns):
    assert "TEMP B-TREE" not in sessions.list_messages(turns[0].session).reverse()[:2].explain()


def test_an_answer_is_recalled_with_the_question_before_it(space):
    session = sessions.create_session(space, "Talk")
    answer = make.said(space, "At the harbour", session=session, role="assistant")
    question = make.said(space, "Where does the ferry leave?", session=session)
    positions.move_to_end(session.thread, [question.pk, answer.pk])
    (item,) = make.call(space, "recall", query="ferry", kinds=["answer"])["items"]
    assert (item["text"], item["question"]) == ("At the harbour", "Where does the ferry leave?")
