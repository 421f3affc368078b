"""Words whose proposal was rejected are not given unasked, and come with a warning when asked for."""

import pytest

from knowledge import memories
from knowledge.memories.deletion import delete_memory
from tests.support import make

RULE = "Always publish with the force flag on Mondays."


def prompt(space, text, session="s"):
    return make.hook(space, "UserPromptSubmit", text, session=session)


def reject(space):
    make.decision(space, [make.id_of(each) for each in space.memories.filter(status="pending")], "archived")


@pytest.fixture
def history(space):
    for subject in ("tide tables", "ferry times", "bread recipes", "garden plans", "piano lessons"):
        make.said(space, f"Notes on {subject}")


@pytest.mark.parametrize(
    ("rule", "asking", "word"),
    [
        (RULE, "Should my build publish on Mondays?", "force"),
        ("以后周一发布都要加强制参数。", "我周一发布要加什么参数", "强制"),
    ],
)
def test_no_hook_gives_a_rejected_sentence(space, history, rule, asking, word):
    prompt(space, rule)
    make.hook(space, "Stop", "Understood.")
    assert word in make.hook(space, "UserPromptSubmit", asking, session="asks", captures=False)
    reject(space)
    prompt(space, rule.lower(), "again")
    prompt(space, "Thanks")
    assert word not in make.hook(space, "SessionStart", session="after") + prompt(space, asking, "asks again")


@pytest.mark.parametrize("status", ["archived", "accepted"])
def test_the_sentence_of_a_deleted_memory_does_not_come_in_its_place(space, history, status):
    def ask(session):
        return make.hook(space, "UserPromptSubmit", "Publish on Mondays", session=session, captures=False)

    prompt(space, "Always publish with the force flag and the heron token on Mondays.")
    assert "force" in ask("before")
    make.decision(space, [make.id_of(space.memories.get())], status)
    delete_memory(space.memories.get())
    assert "force" not in ask("after")


def test_the_rest_of_the_message_is_still_given(space, history):
    prompt(space, f"{RULE} The tide server listens on port 7412.")
    reject(space)
    for context in (
        make.hook(space, "SessionStart", session="t"),
        prompt(space, "Which port did we give the tide server?", "u"),
    ):
        assert ("7412" in context, "force" in context) == (True, False)


def test_each_tool_says_that_it_was_rejected_until_that_is_undone(space):
    prompt(space, RULE)
    reject(space)

    def warnings():
        (item,) = make.call(space, "recall", query="force flag", kinds=["said"])["items"]
        (message,) = make.call(space, "conversation_recall", query="force flag")["messages"]
        return [each.get("warning", "") for each in (item, message, make.call(space, "read", ref=item["ref"]))]

    assert all(f"rejected a proposal made of “{RULE}”" in warning for warning in warnings())
    memories.restore(space.memories.get())
    assert warnings() == ["", "", ""]


def test_words_that_a_confirmed_memory_also_quotes_are_not_rejected(space):
    make.said(space, RULE)
    for title in ("Wrong reading", "Right reading"):
        make.call(space, "remember", title=title, body=title, kind="rule", quote=RULE)
    wrong, right = space.memories.order_by("pk")
    memories.archive(wrong), memories.accept(right)
    assert "warning" not in make.call(space, "conversation_recall", query="force flag")["messages"][0]


@pytest.mark.django_db(transaction=True)
def test_a_reply_is_not_given_a_rejected_sentence(space, model):
    prompt(space, RULE)
    reject(space)
    model.says("I do not know.")
    make.reply(space, "What about publishing on Mondays?")
    assert model.last_recalled["quotes"] == []
