"""Each host that can be installed gets a confirmed rule, calls a tool, and has its turn stored once."""

import json
import re

import pytest

from tests.mcpbridge.connect.disk import write
from tests.real.hosts import run
from tests.support.installation import execute
from tests.support.make import eventually

RULE = "Deploy only from the heron branch."
NOTE = "The spare key is under the third flowerpot."
FILE_LESSON = "Totals in till.py are in cents."
ERROR_LESSON = "When the build says the ferrule cache is locked, delete the lock in var."
FAILING = "echo 'error: ferrule cache is locked' >&2; exit 3"
RECALL = {
    "claude-code": "mcp__xingxi__recall",
    "codex": "mcp__xingxi.recall",
    "gemini": "mcp_xingxi_recall",
    "copilot": "xingxi-recall",
    "opencode": "xingxi_recall",
    "qwen": "mcp__xingxi__recall",
}
# The tool that reads a file, with its argument, and the one that runs a command.
TOOLS = {
    "gemini": ("read_file", "file_path", "run_shell_command"),
    "copilot": ("view", "path", "bash"),
    "opencode": ("read", "filePath", "bash"),
    "qwen": ("read_file", "file_path", "run_shell_command"),
}


def confirm(desk, folder, *rules):
    file = write(folder / "AGENTS.md", "\n".join(f"- {each}" for each in rules))
    desk.run("rules", "import", folder)
    desk.run("review", "accept", "--all")
    file.unlink()


def list_turns(desk):
    statement = """SELECT version.body FROM spaces_record record JOIN spaces_version version ON version.id = current_id
                   WHERE thread_id IS NOT NULL ORDER BY record.id"""
    return [body.strip('"') for (body,) in execute(desk.folder / "xingxi.sqlite", statement)]


@pytest.fixture(autouse=True)
def _signed_in(desk):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    write(desk.home / ".gemini/settings.json", f"// By a key\n{json.dumps(settings)}")


@pytest.mark.parametrize("host", RECALL)
def test_a_rule_reaches_the_model_and_a_tool_answers(desk, scripted, tmp_path, host):
    confirm(desk, tmp_path / "shop", RULE)
    desk.run("import", write(tmp_path / "note.md", NOTE))
    desk.run("connect", host)
    scripted.calls.append((RECALL[host], {"query": "spare key"}))
    shown = run(host, desk, scripted, tmp_path / "shop", "Tidy the imports")
    requests = [each for each in scripted.take() if RECALL[host].rpartition(".")[2] in each]
    assert (RULE in requests[0], NOTE in requests[0], NOTE in requests[-1]) == (True, False, True), shown
    eventually(lambda: list_turns(desk) == ["Tidy the imports", "Done."])


@pytest.mark.parametrize("host", TOOLS)
def test_a_files_lesson_and_a_failures_come_with_the_tools_result(desk, scripted, tmp_path, host):
    filler = [f"Always mind gap {number}, {'and then the next one, ' * 10}too." for number in range(45)]
    confirm(desk, tmp_path / "shop", *filler, FILE_LESSON, ERROR_LESSON)
    desk.run("connect", host)
    reader, argument, shell = TOOLS[host]
    scripted.calls += [
        (reader, {argument: str(tmp_path / "shop/till.py")}),
        (shell, {"command": FAILING, "description": "Build"}),
    ]
    shown = run(host, desk, scripted, tmp_path / "shop", "Go")
    requests = [each for each in scripted.take() if '"tools"' in each]
    given = [(FILE_LESSON in each, ERROR_LESSON in each) for each in requests[:3]]
    assert given == [(False, False), (True, False), (True, True)], shown


@pytest.mark.parametrize(
    ("host", "task"),
    [("copilot", {"name": "look", "agent_type": "explore"}), ("opencode", {"subagent_type": "general"})],
)
def test_a_subagent_gets_the_brief_and_its_words_are_not_stored(desk, scripted, tmp_path, host, task):
    confirm(desk, tmp_path / "shop", RULE)
    desk.run("connect", host)
    scripted.calls.append(("task", task | {"description": "Look", "prompt": "Count the gulls."}))
    run(host, desk, scripted, tmp_path / "shop", "Tidy the imports")
    assert any("Count the gulls." in each and RULE in each and "Tidy the" not in each for each in scripted.take())
    eventually(lambda: list_turns(desk) == ["Tidy the imports", "Done."])


def test_copilot_shows_a_notice_and_holds_keep_back(desk, scripted, tmp_path):
    desk.run("connect", "copilot")
    shown = run("copilot", desk, scripted, tmp_path / "shop", "no, we use uv here, not pip")
    code = re.search(r"keep\s+(\w{4})”", shown)[1]
    assert "Xingxi: kept" in run("copilot", desk, scripted, tmp_path / "shop", f"keep {code}", "--continue")
    run("copilot", desk, scripted, tmp_path / "shop", "Go on", "--continue")
    assert not re.search(rf"\b{code}\b|Xingxi proposes", "".join(scripted.take()))


def test_claude_codes_hooks_do_nothing_under_copilot(desk, scripted, tmp_path):
    desk.run("connect", "claude-code", "--project", tmp_path / "shop")
    desk.run("connect", "copilot", "--project", tmp_path / "shop")
    desk.run("connect", "vscode")
    run("copilot", desk, scripted, tmp_path / "shop", "Tidy the imports")
    (log,) = desk.home.glob(".copilot/session-state/*/events.jsonl")
    ends = [each["data"] for each in map(json.loads, log.read_text().splitlines()) if each["type"] == "hook.end"]
    assert ends and all(each["success"] for each in ends)
    assert list_turns(desk) == ["Tidy the imports", "Done."]
    assert execute(desk.folder / "xingxi.sqlite", "SELECT DISTINCT host FROM spaces_hookevent") == [("Copilot CLI",)]
