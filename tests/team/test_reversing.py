"""Two members may reverse one rule in different ways, and a reviewer then sees both."""

import pytest

from changes import services
from tests.mcpbridge.prompts import brief, say
from tests.support import make
from tests.support.team import acting, signed_in
from tests.support.traces import tables_holding
from xingxi.review import decisions

pytestmark = pytest.mark.usefixtures("team_server")


@pytest.mark.parametrize(("successor", "count"), [("CircleCI", 2), ("Buildkite", 1)])
def test_a_shared_change_bars_only_one_that_says_the_same(team, successor, count):
    with acting(team.owner):
        make.rule(team.space, "Always use Jenkins")
    with acting(team.contributor):
        say(team.space, "Scrap Jenkins, we're going with Buildkite")
        decisions.share(team.space, {make.id_of(team.space.changes.get()): None})
    with acting(team.reviewer):
        say(team.space, f"Scrap Jenkins, we're going with {successor}", session="other")
        assert team.space.changes.count() == count


def share_reversal(team, member, prompt):
    with acting(member):
        say(team.space, prompt, session=prompt)
        change = team.space.changes.latest("pk")
        decisions.share(team.space, {make.id_of(change): None})
    return change


def test_a_confirmed_change_outlives_its_authors_conversation(team):
    with acting(team.owner):
        make.rule(team.space, "Always use Jenkins")
    change = share_reversal(team, team.contributor, "Fix the heron bug. Scrap Jenkins, we're going with Buildkite")
    with acting(team.reviewer):
        services.accept(change)
    with acting(team.contributor):
        dialog = make.url("session_delete", team.space, team.space.sessions.get())
    browser = signed_in(team.contributor)
    assert "Buildkite" in browser.get(dialog).text.partition("These shared changes stay")[2]
    browser.post(dialog)
    with acting(team.owner):
        assert ("Buildkite" in brief(team.space), tables_holding("heron")) == (True, [])


@pytest.mark.parametrize("confirmed", [0, 1])
def test_a_card_shows_the_rival_change_that_is_in_force(team, confirmed):
    with acting(team.owner):
        make.rule(team.space, "Always use Jenkins")
    tools = {team.contributor: "Buildkite", team.reviewer: "CircleCI"}
    rivals = [share_reversal(team, who, f"Scrap Jenkins, we're going with {tool}") for who, tool in tools.items()]
    with acting(team.owner):
        services.accept(rivals[confirmed])
    card = signed_in(team.owner).get(make.url("review", team.space)).text
    assert all(tool in card for tool in tools.values())
    assert ("A later change is in force" in card) == bool(confirmed)
