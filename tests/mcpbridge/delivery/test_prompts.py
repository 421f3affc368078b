import pytest

from tests.support import make

ORDER = "Make the ledger export skip refunded invoices"


def prompt(space, text, session="now", **options):
    return make.hook(space, "UserPromptSubmit", text, session=session, **options)


def converse(space, *turns, session="earlier", **options):
    for position, text in enumerate(turns):
        make.hook(space, "Stop" if position % 2 else "UserPromptSubmit", text, session=session, **options)


def test_one_telling_word_brings_a_memory_and_a_common_one_does_not(space):
    make.rule(space, "No Celery: background work runs in the main process.")
    assert "No Celery" in prompt(space, "would celery help here?")
    assert prompt(space, "what changed on main?", "another") == ""


def test_one_common_word_is_not_enough_even_where_nothing_else_has_it(space):
    make.rule(space, "Applied migrations are frozen once they are on main.")
    assert prompt(space, "show the diff against main") == ""


def test_an_old_order_is_given_only_when_the_past_is_asked_about(space):
    converse(space, ORDER)
    assert prompt(space, "The ledger export has refunded invoices twice, fix my export") == ""
    assert ORDER in prompt(space, "What did I ask about refunded invoices in the ledger export?", "another")


def test_a_question_about_the_past_may_name_only_one_thing(space):
    converse(space, "Try huey for the nightly ledger job")
    assert "Try huey" in prompt(space, "what did we decide about huey again")
    assert prompt(space, "huey", "another") == ""


def test_a_lasting_statement_is_given_without_the_order_around_it(space):
    converse(space, "Tidy the README. Never round ledger totals before the export.")
    added = prompt(space, "round the ledger totals in the export")
    assert ("Never round ledger totals" in added, "README" in added) == (True, False)
    assert prompt(space, "round the ledger totals in the export", "elsewhere", folder="/work/blog") == ""


@pytest.mark.parametrize(
    "later", [["No, keep them, and mark them in red."], ["Run it", "Ran.", "Actually keep the refunded ones in red."]]
)
def test_an_overruled_order_comes_with_its_correction(space, later):
    converse(space, ORDER, "Done: they are skipped.", *later)
    assert later[-1] in prompt(space, "What did I ask about refunded invoices in the ledger export?")
    (item,) = make.call(space, "recall", query="ledger export skip", kinds=["said"])["items"][:1]
    assert (item["text"], item["thenSaid"]["text"]) == (ORDER, later[-1])


@pytest.mark.parametrize(
    ("said", "later"),
    [("My dentist is on Wednesday.", "It was moved to Friday."), ("我周三去签证面试。", "改到周五了。")],
)
def test_a_plan_comes_with_the_news_that_it_moved(space, said, later):
    converse(space, said, "Noted.", later)
    item = make.call(space, "recall", query="dentist 签证", kinds=["said"])["items"][0]
    assert (item["text"], item["thenSaid"]["text"]) == (said, later)


def test_an_overruled_answer_comes_with_its_correction_and_an_accepted_one_alone(space):
    converse(
        space, "Why is it slow?", "The ledger lacks an index.", "不对，是网络的问题", "Then I will cache it.", "Thanks"
    )
    answers = [make.call(space, "recall", query=each, kinds=["answer"])["items"][0] for each in ("index", "cache")]
    assert [each.get("thenSaid", {}).get("text") for each in answers] == ["不对，是网络的问题", None]


def test_an_overruled_order_is_not_the_name_of_a_recent_conversation(space):
    converse(space, ORDER, "Done.", "No, keep them.", "Kept.", "thanks")
    assert "skip refunded" not in make.hook(space, "SessionStart")


@pytest.mark.parametrize("rule", ["we use yarn here", "use yarn"])
def test_a_recent_conversation_is_not_named_by_a_rule_that_another_may_have_overturned(space, rule):
    converse(space, rule, "Noted.", ORDER, "Done.", rule, session="monday")
    make.rule(space, "Install with pnpm.")
    added = make.hook(space, "SessionStart")
    assert (ORDER in added, "yarn" in added) == (True, False)


def test_an_order_does_not_stand_in_for_the_rule_that_overruled_it(space):
    converse(space, "Add a lockfile", "Done.", ORDER, "Done.", "No, we never skip refunded invoices.")
    added = make.hook(space, "SessionStart")
    assert ("Add a lockfile" in added, "refunded" in added) == (True, False)


@pytest.mark.parametrize(
    "asking",
    [
        "Let's pick up where we left off",
        "接着上次的做",
        "continue yesterday's work",
        "what did we do last time?",
    ],
)
def test_work_is_taken_up_from_any_host(space, clone, asking):
    there = {"folder": clone, "host": "codex", "session": "earlier"}
    make.hook(space, "UserPromptSubmit", ORDER, **there)
    make.hook(space, "PostToolUse", tool_input={"command": "*** Update File: ledger/export.py\n+secret line"}, **there)
    make.hook(space, "Stop", "The filter is in. The tests are still to write.", **there)
    assert prompt(space, "continue", folder=clone, captures=False) == ""
    added = prompt(space, asking, folder=clone)
    assert all(each in added for each in ("[branch] main", "ledger/export.py", "assistant said", "still to write"))
    assert prompt(space, asking, folder=clone) == ""
    assert "still to write" in prompt(space, asking, "a third", folder=clone)


@pytest.mark.parametrize("when", ["last time", "in the previous session"])
def test_a_question_about_a_subject_gets_that_and_not_the_last_conversation(space, when):
    converse(space, "the flaky checkout test is caused by the clock mock, look at that", "Looking.", session="first")
    converse(space, "commit it", "Done.", session="second")
    added = prompt(space, f"what did I say about the flaky checkout test {when}?")
    assert "clock mock" in added and "commit it" not in added


def test_a_long_session_goes_on_with_its_own_work(space):
    converse(space, ORDER, "Done.")
    converse(space, "One", "1", "Two", "2", "Three", "3", session="now")
    assert prompt(space, "go on from where you left off") == ""


@pytest.mark.parametrize(
    ("later", "is_overruled"),
    [
        ("no, we use uv here, not pip", False),
        ("revert that last change, we don't need the spinner", False),
        ("no, MinIO", True),
        ("wait, we moved to MinIO last month", True),
        ("no, images go to MinIO or Ceph", True),
    ],
)
def test_a_correction_of_something_else_leaves_a_statement_standing(space, later, is_overruled):
    make.talk(space, "From now on, always store images in R2.", "Noted.", later, repository="shop")
    items = make.call(space, "recall", query="R2")["items"]
    assert ["thenSaid" in each for each in items if "R2" in each["text"]] == [is_overruled]


@pytest.mark.parametrize(
    ("memory", "task"),
    [("Every 告警 names its runbook.", "write an alert for disk space"), ("Install with pnpm.", "npm is acting up")],
)
def test_a_memory_is_found_by_another_word_or_tool_of_its_subject(space, memory, task):
    make.rule(space, memory)
    assert memory in prompt(space, task)
