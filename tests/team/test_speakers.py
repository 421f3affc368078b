"""What one member says of themselves is not taken for another's."""

import pytest

from knowledge import memories
from tests.mcpbridge.prompts import brief, say
from tests.support import make
from tests.support.team import acting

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
        assert (f"in the words of {team.reviewer.username}" in brief(team.space)) == is_personal
        (item,) = make.call(team.space, "recall", query=said, kinds=["memory"])["items"]
        assert item.get("saidByColleague") == (team.reviewer.username if is_personal else None)
        (entry,) = make.call(team.space, "context_get", query=said)["entries"]
        assert entry.get("saidByColleague") == item.get("saidByColleague")
