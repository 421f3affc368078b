import json

import pytest

from changes import services as changes
from knowledge import memories
from knowledge.memories import flags, standing
from knowledge.memories.duplicates import find_duplicates
from spaces.lib.errors import AppError, ForbiddenError
from spaces.models.actor import AGENT
from tests.mcpbridge.test_experience import learn
from tests.support import make
from xingxi.review import decisions, inbox

RULE = "Install packages with uv, never pip."


def standing_titles(space, **scope):
    return [item["title"] for item in make.call(space, "memory_recall", task="Add a chart", **scope)["standing"]]


def test_a_standing_rule_is_given_in_its_scope_though_no_word_matches(space):
    make.standing_rule(space, RULE, title="Packages")
    make.standing_rule(space, "Use yarn.", "git@github.com:tide/shop.git", "Yarn")
    assert standing_titles(space) == standing_titles(space, repository="reef/shop") == ["Packages"]
    assert standing_titles(space, repository="/code/shop") == ["Yarn", "Packages"]
    assert RULE in make.call(space, "memory_recall", task="Add a chart")["promptBlock"]


def test_only_the_owner_makes_a_confirmed_memory_standing(space):
    with pytest.raises(ForbiddenError):
        standing.make_standing(make.memory(space, RULE), actor=AGENT)
    with pytest.raises(AppError, match="confirmed"):
        standing.make_standing(make.pending(space, "Use yarn."))


def test_a_change_takes_a_standing_memorys_place(space):
    make.change(make.standing_rule(space, RULE), "Install packages with pixi.")
    for result in (make.call(space, "memory_recall", task="Add a chart"), make.call(space, "recall")):
        assert [change["body"] for change in result["changes"]] == ["Install packages with pixi."]
        assert "never pip" not in json.dumps(result)


def test_undoing_a_confirmation_leaves_only_a_suggestion(space):
    item_id = make.id_of(rule := make.pending(space, RULE))
    decisions.undo(space, decisions.decide(space, {item_id: None}, "accepted", always=True).receipts)
    rule = memories.accept(rule)
    assert (rule.is_standing, rule.standing_suggested) == (False, True)


def test_a_merge_keeps_the_rule_in_the_brief(space):
    memories.merge(make.standing_rule(space, RULE), make.memory(space, "Only uv.", "Twin"))
    assert standing_titles(space) == ["Twin"]


@pytest.mark.django_db(transaction=True)
def test_a_reply_is_given_every_standing_memory(space, model):
    for number in range(11):
        make.standing_rule(space, f"House rule {number}.")
    make.standing_rule(space, "Use yarn.", "shop")
    answer = make.reply(space, "What is for dinner?")
    given = make.call(space, "chat_evidence", sessionId=make.id_of(answer.session), messageId=make.id_of(answer))
    assert sorted(entry["body"] for entry in given["entries"]) == sorted(f"House rule {n}." for n in range(11))


def test_another_repositorys_lesson_is_labelled_and_never_reliable(space):
    learn(space, "Lock the yarn version", kind="rule", repository="https://github.com/reef/shop")
    result = make.call(space, "memory_recall", task="Lock the yarn version", repository="tide/shop")
    assert [(item["repository"], item["reliability"]) for item in result["items"]] == [("reef/shop", "uncertain")]
    assert "for another repository, reef/shop" in result["promptBlock"]
    assert make.found(space, "yarn version", repository="tide/shop") == []
    assert len(make.found(space, "yarn version", repository="shop")) == 1


def test_one_shared_word_is_not_reliable_and_its_failing_to_help_is_not_held_against_it(owner, space):
    lesson = learn(space, "Redis pool exhaustion")
    for _each in range(3):
        result = make.call(space, "memory_recall", task="Draw the redis logo")
        assert [item["reliability"] for item in result["items"]] == ["uncertain"]
        make.call(
            space,
            "memory_feedback",
            knowledgeId=lesson.number,
            feedbackType="not_helpful",
            sessionId=result["sessionId"],
        )
    assert make.call(space, "memory_recall", task="redis pool")["items"][0]["reliability"] == "reliable"
    assert list(owner.get(make.url("agents", space)).context["misleading"]) == []


def test_decisions_and_lessons_about_the_current_file_come_too(space):
    learn(space, "Invoices round half up", kind="decision")
    learn(space, "Mind the cache key", modifiedFiles=["src/bill.py"])
    learn(space, "Theirs", modifiedFiles=["src/bill.py"], repository="blog")
    result = make.call(
        space, "memory_recall", task="Round the invoices", currentFile="/a/src/bill.py", repository="shop"
    )
    assert [[item["title"] for item in result[name]] for name in ("items", "decisions")] == [
        ["Mind the cache key"],
        ["Invoices round half up"],
    ]
    assert "Invoices round half up" in result["promptBlock"]


def test_a_changed_rule_stays_in_its_repository(space):
    rule = make.standing_rule(space, "Run pytest before you commit.", "tide/api")
    make.change(rule, "Run make check before you commit.", "change")
    asked = "run make check before you commit"
    assert "Run make check" in make.hook(space, "UserPromptSubmit", asked, session="a", folder="/work/api")
    assert "change" not in make.hook(space, "UserPromptSubmit", asked, session="b", folder="/work/web")
    assert make.call(space, "recall", query=asked, repository="tide/web")["changes"] == []
    assert "repository" not in make.call(space, "recall", query=asked, repository="tide/api")["changes"][0]
    for_a_task = make.call(space, "memory_recall", task=asked, repository="tide/web")
    assert for_a_task["changes"][0]["repository"] == "tide/api"
    assert "[change, for another repository, tide/api]" in for_a_task["promptBlock"]


def test_any_other_change_from_another_repository_is_labelled(space):
    (said,) = make.talk(space, "The invoice totals drift because of time zones.", repository="tide/api")
    make.change(said, "The invoice totals drift because of float rounding.")
    asked = "Why do the invoice totals drift?"
    assert make.call(space, "recall", query=asked, repository="tide/web")["changes"][0]["repository"] == "tide/api"
    given = make.hook(space, "UserPromptSubmit", asked, folder="/work/web")
    assert "from another repository, tide/api" in given
    assert "overrules" not in given


def test_pages_show_where_a_rule_stands_and_that_it_has_changed(owner, space):
    rule = make.standing_rule(space, "Run pytest first.", "tide/api")
    library = owner.get(make.url("library", space)).text
    assert ("Standing" in library, "tide/api" in library) == (True, True)
    make.change(rule, "Run make check first.", "change")
    listed = owner.get(make.url("brief", space)).text
    assert ("<s>Run pytest first.</s>" in listed, "Run make check first." in listed) == (True, True)


def test_another_repositorys_rule_is_not_offered_for_a_merge(space):
    make.standing_rule(space, "Never commit the build folder.", "tide/api")
    rule = {"title": "Dist", "body": "Never commit the dist folder.", "kind": "rule", "quote": "Never."}
    offered = [
        len(find_duplicates(memories.get_memory(space, make.call(space, "remember", **rule, repository=name)["id"])))
        for name in ("tide/web", "tide/api")
    ]
    assert offered == [0, 1]


def test_correcting_a_flagged_memory_answers_its_flag_until_the_correction_is_lifted(space):
    memory = make.memory(space, "The cause was the time zone.")
    flags.raise_flag(memory, "wrong", "It was rounding.", AGENT)
    change = make.change(memory, "The cause was rounding.")
    assert list(inbox.list_all_entries(space)) == []
    changes.archive(change)
    assert [entry.title for entry in inbox.list_all_entries(space)] == [memory.title]
