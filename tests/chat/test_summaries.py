import pytest

from chat import sessions
from chat.summaries import summariser
from spaces.lib.errors import AppError
from tests.support import make


def item(role, body, message, quote):
    return {"role": role, "body": body, "evidence": [{"message": message, "quote": quote}]}


def recalled(space, query):
    return [(item["role"], item["body"]) for item in make.call(space, "summary_recall", query=query)["items"]]


def test_roles_are_checked_against_the_quoted_message_and_review_comes_first(owner, space, model):
    session = make.said(space, "I might move").session
    make.said(space, "Move to Oslo", session=session, role="assistant")
    model.offers(
        item("user", "Decided to move to Oslo", 2, "Move to Oslo"),
        item("user", "Will move", 1, "I will move"),
        item("user", "Will move", 9, "I might move"),
        item("user", "Might move", 1, "I might move"),
        item("assistant", "Move to Oslo", 2, "Oslo"),
    )
    job = make.finished(summariser.start(session))
    assert (job.result["dropped"], recalled(space, "move")) == (3, [])
    assert "The assistant suggested" in owner.get(make.url("review", space)).text
    make.decision(space, [job.result["summaryId"]], "accepted")
    assert sorted(recalled(space, "move")) == [("assistant", "Move to Oslo"), ("user", "Might move")]
    assert "Might move" in owner.get(make.url("summaries", space, session)).text
    sessions.delete_session(session)
    assert (recalled(space, "move"), space.summaries.count(), space.jobs.count()) == ([], 0, 0)


def test_each_summary_takes_the_next_forty_messages(space, model):
    session = sessions.create_session(space)
    for number in range(41):
        make.said(space, f"line {number}.", session=session)
    for first in (0, 40):
        model.offers(item("user", "A line", 1, f"line {first}."))
        assert make.finished(summariser.start(session)).result["proposed"] == 1
    with pytest.raises(AppError, match="no new messages"):
        summariser.start(session)


def test_editing_before_confirming(owner, space):
    summary = make.summary(make.said(space, "I might move"), "Moves", "pending")
    owner.post(make.url("summary_edit", space, summary), {"0": "Might move", "revision": 1})
    assert recalled(space, "move") == [("user", "Might move")]
