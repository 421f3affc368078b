import pytest

from knowledge import memories
from mcpbridge.calls import call_tool
from spaces.lib.errors import AppError
from spaces.models.actor import AGENT
from tests.support import make
from xingxi.review import inbox


@pytest.fixture
def lesson(space):
    return make.memory(space, "Pool redis connections", kind="experience")


def recall(space, task="redis pool"):
    return make.call(space, "memory_recall", task=task)


def report(memory, verdict, comment="", agent="one", **more):
    arguments = {"knowledgeId": memory.number, "feedbackType": verdict, "comment": comment, **more}
    return call_tool("memory_feedback", arguments, memory.space, actor=AGENT.named(agent))


def test_the_card_shows_each_agents_report_once(owner, space, lesson):
    recall(space)
    for comment, agent in [("Port moved", "first-agent"), ("Pool is gone", "second-agent")] * 2:
        report(lesson, "wrong", comment, agent)
    page = owner.get(make.url("review", space)).text
    assert [page.count(words) for words in ("Port moved", "Pool is gone", "first-agent", "second-agent")] == [1] * 4
    assert memories.reload_memory(lesson).usage.wrong == 1


def test_a_new_report_comes_back_after_keep_it_and_a_repeat_does_not(owner, space, lesson):
    report(lesson, "wrong", "Port moved")
    make.decision(space, [make.id_of(lesson)], "accepted")
    report(lesson, "wrong", "Port moved")
    assert len(inbox.list_entries(space)) == 0
    report(lesson, "wrong", "It really did")
    page = owner.get(make.url("review", space)).text
    assert ("It really did" in page, page.count("You decided on this before")) == (True, 1)


def test_a_lesson_that_the_owner_kept_is_reliable_again_until_new_complaints(owner, space, lesson):
    for verdict in ("not_helpful", "not_helpful", "outdated", "wrong"):
        report(lesson, verdict, sessionId=recall(space)["sessionId"])
    assert recall(space)["items"][0]["reliability"] == "low"
    make.decision(space, [make.id_of(lesson)], "accepted")
    assert recall(space)["items"][0]["reliability"] == "reliable"
    assert list(owner.get(make.url("agents", space)).context["misleading"]) == []
    for _ in range(2):
        report(lesson, "not_helpful", sessionId=recall(space)["sessionId"])
    assert recall(space)["items"][0]["reliability"] == "low"


def test_feedback_for_a_recall_that_did_not_serve_the_memory_is_refused(space, lesson):
    with pytest.raises(AppError, match="did not return"):
        report(lesson, "helpful", sessionId=recall(space, "fonts")["sessionId"])
    assert not lesson.feedback.exists()


def test_a_lesson_that_misleads_is_not_also_never_used(owner, space, lesson):
    unused = make.memory(space, "Mind the fonts", kind="experience")
    report(lesson, "not_helpful")
    lists = owner.get(make.url("agents", space)).context
    assert ([usage.memory for usage in lists["misleading"]], list(lists["memories"])) == ([lesson], [unused])
