"""A team server never looks at its own disk for a folder that a client names."""

import pytest

from knowledge.memories import standing
from mcpbridge.transport import server
from spaces import people
from spaces.lib import clones, repositories
from spaces.models.actor import AGENT
from tests.support import make
from tests.support.team import acting


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    (tmp_path / "shop/.git/config").write_text('[remote "origin"]\nurl = git@example.org:tide/till.git\n')
    return str(tmp_path / "shop")


def test_tools_and_services_go_by_the_folders_name(space, clone, settings, monkeypatch):
    settings.PUBLIC_URL = "https://memory.example.org"
    monkeypatch.setattr(clones, "_read_origin", lambda _folder: pytest.fail("The disk was asked."))
    facts = [{"type": "rule", "text": "Count the till daily."}]
    make.call(space, "memory_submit", knowledgeType="rule", title="Till", facts=facts, repository=clone)
    make.call(space, "remember", title="Pip", body="No pip.", kind="rule", quote="No pip.", repository=clone)
    make.call(space, "memory_recall", task="Count the till", repository=clone)
    make.call(space, "recall", query="till", repository=clone)
    standing.make_standing(make.memory(space, "Lock the till."), clone)
    assert [memory.repository for memory in space.memories.all()] == ["shop"] * 3


def test_a_command_on_the_server_still_reads_its_clone(space, clone, settings):
    settings.PUBLIC_URL = "https://memory.example.org"
    make.hook(space, "SessionStart", folder=clone)
    assert space.hook_events.get().repository == repositories.identify_typed(clone) == "tide/till"


@pytest.mark.parametrize(("is_local", "identity"), [(False, "shop"), (True, "tide/till")])
def test_with_accounts_only_an_agent_on_the_server_names_its_folders(team, clone, is_local, identity):
    claim = {"title": "Pip", "body": "No pip.", "kind": "rule", "quote": "No pip.", "repository": clone}
    server.answer_call("remember", claim, team.space, AGENT, lambda: people.to_person(team.owner), is_local=is_local)
    with acting(team.owner):
        assert team.space.memories.get().repository == identity
