"""Two members may reverse one rule in different ways, and a reviewer then sees both."""

import pytest

from tests.mcpbridge.prompts import say
from tests.support import make
from tests.support.team import acting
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
