"""What one member says of themselves is not taken for another's."""

import pytest

from changes import editor
from changes.coverage.covers import RecordSpan
from changes.services import Statement
from knowledge import memories
from knowledge.sources.corrections import save_explanation
from spaces.accounts import members
from spaces.models import Role
from spaces.models.actor import OWNER
from tests.mcpbridge.prompts import brief, say
from tests.support import make
from tests.support.team import acting
from tests.xingxi.moving.lived_in import bring, export

pytestmark = pytest.mark.usefixtures("team_server")


@pytest.mark.parametrize(
    ("said", "is_personal"), [("From now on always answer me in Chinese", True), ("Always use tabs", False)]
)
def test_a_colleagues_own_words_come_with_their_name(team, said, is_personal):
    with acting(team.reviewer):
        say(team.space, said)
        memories.accept(team.space.memories.get())
        assert "not this user" not in brief(team.space)
    with acting(team.contributor):
        assert (f"by or about {team.reviewer.username}" in brief(team.space)) == is_personal
        (item,) = make.call(team.space, "recall", query=said, kinds=["memory"])["items"]
        assert item.get("saidByColleague") == (team.reviewer.username if is_personal else None)
        (entry,) = make.call(team.space, "context_get", query=said)["entries"]
        assert entry.get("saidByColleague") == item.get("saidByColleague")


def test_a_colleagues_change_and_its_explanation_come_with_their_name(team):
    with acting(team.reviewer):
        memory = make.rule(team.space, "I am on call on Sundays.")
        statement = Statement("change", "", "I am on call on Saturdays.")
        editor.write(RecordSpan(memory.record), statement, save_explanation, [], confirm=True, actor=OWNER, revision=1)
    with acting(team.contributor):
        (change,) = make.call(team.space, "context_get", query="on call")["changes"]
        passages = make.call(team.space, "source_search", query="Saturdays")["passages"]
    assert [each.get("saidByColleague") for each in (change, passages[0])] == [team.reviewer.username] * 2


def test_what_a_private_change_leaves_of_a_colleagues_memory_comes_with_their_name(team):
    with acting(team.reviewer):
        message = make.said(team.space, said := "I am vegetarian and I am allergic to peanuts.")
        memory = make.rule(team.space, said)
        old, copy = (RecordSpan(each.record, 0, len("I am vegetarian")) for each in (message, memory))
        statement = Statement("change", "", "I eat fish now.")
        editor.write(old, statement, save_explanation, [copy], confirm=True, actor=OWNER, revision=None)
    with acting(team.contributor):
        assert f"by or about {team.reviewer.username}" in brief(team.space)
        (change,) = make.call(team.space, "context_get", query="peanuts")["changes"]
    assert (change["saidByColleague"], "fish" in str(change)) == (team.reviewer.username, False)


@pytest.mark.parametrize(
    ("said", "body", "is_personal"),
    [
        ("I have asthma", "The user has asthma.", True),
        ("我住在杭州", "用户住在杭州。", True),
        ("no stack traces in the UI", "Never show the user a stack trace.", False),
    ],
)
def test_what_an_agent_says_of_its_user_comes_with_their_name(team, said, body, is_personal):
    with acting(team.reviewer):
        make.call(team.space, "remember", title=body, body=body, kind="preference", quote=said)
        memories.accept(team.space.memories.get())
    with acting(team.contributor):
        given = brief(team.space)
    assert (body in given, f"by or about {team.reviewer.username}" in given) == (True, is_personal)


def test_a_change_that_names_nobody_is_about_the_person_whose_memory_it_changes(team):
    with acting(team.reviewer):
        memory = make.rule(team.space, "I live in Leeds.")
    with acting(team.owner):
        make.change(memory, "Lives in York now.", "change")
        assert f"by or about {team.reviewer.username}" in brief(team.space)
    with acting(team.reviewer):
        assert "not this user" not in brief(team.space)


def test_a_members_words_are_still_theirs_in_an_imported_space(team, tmp_path):
    with acting(team.reviewer):
        make.rule(team.space, "I am allergic to kiwi.")
    with acting(team.owner):
        path = export(team.space, tmp_path)
    with acting(team.administrator):
        members.set_role(copy := bring(path, name="Copy").space, team.reviewer, Role.READER)
        assert "not this user" in brief(copy)
    with acting(team.reviewer):
        assert ("kiwi" in (given := brief(copy)), "not this user" in given) == (True, False)
