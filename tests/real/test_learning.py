"""What reaches the model, read in the requests of the real Claude Code and Codex."""

import re

import pytest

from tests.real.hosts import ClaudeSession, run

RULE = "we use uv here, not pip"
FILE_LESSON = "Totals in till.py are in cents."
ERROR_LESSON = "When the build says the ferrule cache is locked, delete the lock in var."
FAILING = "echo 'error: ferrule cache is locked' >&2; exit 3"


@pytest.fixture
def desk(desk):
    for host in ("claude-code", "codex"):
        desk.run("connect", host)
    return desk


@pytest.fixture
def crowded(desk, tmp_path):
    """The lessons are confirmed, but the brief has no room for them."""
    filler = [f"- Always mind gap {number}, {'and then the next one, ' * 10}too." for number in range(45)]
    (rules := tmp_path / "shop/AGENTS.md").write_text("\n".join([*filler, f"- {FILE_LESSON}", f"- {ERROR_LESSON}"]))
    desk.run("rules", "import", tmp_path / "shop")
    desk.run("review", "accept", "--all")
    rules.unlink()
    return desk


def test_an_agent_is_corrected_once(desk, scripted, tmp_path):
    with ClaudeSession(desk, scripted, tmp_path / "shop") as session:
        code = re.search(r"keep (\w{4})”", session.say(f"no, {RULE}"))[1]
        scripted.calls.append(("mcp__xingxi__recall", {"query": "uv"}))
        session.say("What do you know of uv?")
        assert "Xingxi: kept" in session.say(f"keep {code}")
        session.say("Go on")
    assert not re.search(rf"\b{code}\b|Xingxi proposes", "".join(scripted.take()))
    for folder, is_given in (("shop", True), ("blog", False)):
        with ClaudeSession(desk, scripted, tmp_path / folder) as session:
            session.say("Add a dependency")
        assert bool(re.search(rf"confirmed rule[^\]]*\] {RULE}", scripted.take()[0])) is is_given
    run("codex", desk, scripted, tmp_path / "shop", "Add a dependency")
    assert re.search(rf"confirmed rule[^\]]*\] {RULE}", scripted.take()[0])


def find_first(requests, text):
    return next((position for position, each in enumerate(requests) if text in each), None)


def test_claude_code_gets_lessons_as_it_works_and_its_subagent_the_brief(crowded, scripted, tmp_path):
    scripted.calls += [
        ("Read", {"file_path": str(tmp_path / "shop/till.py")}),
        ("Bash", {"command": FAILING}),
        ("Agent", {"description": "Look", "prompt": "Count the herons.", "subagent_type": "general-purpose"}),
    ]
    with ClaudeSession(crowded, scripted, tmp_path / "shop") as session:
        session.say("Go")
    requests = scripted.take()
    assert [find_first(requests, each) for each in (FILE_LESSON, ERROR_LESSON)] == [1, 2]
    assert any("Count the herons." in each and "mind gap" in each and FAILING not in each for each in requests)


def test_codex_gets_lessons_as_it_works_and_its_subagent_the_brief(crowded, scripted, tmp_path):
    scripted.calls += [
        ("exec_command", {"cmd": "cat till.py"}),
        ("exec_command", {"cmd": FAILING}),
        ("multi_agent_v1.spawn_agent", {"message": "Count the herons."}),
        *[("exec_command", {"cmd": "sleep 2"})] * 2,
    ]
    run("codex", crowded, scripted, tmp_path / "shop", "Go")
    requests = scripted.take()
    assert [find_first(requests, each) for each in (FILE_LESSON, ERROR_LESSON)] == [1, 2]
    assert any("Count the herons." in each and "mind gap" in each and FAILING not in each for each in requests)
