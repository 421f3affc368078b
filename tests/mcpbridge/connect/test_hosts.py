"""What each host is given, and where."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
from django.conf import settings

from mcpbridge.connect import health
from mcpbridge.connect.services import connect, disconnect
from mcpbridge.hosts import HOSTS
from spaces.lib import quoting
from spaces.lib.errors import AppError
from tests.mcpbridge.connect.disk import files_in, read, tree, write
from tests.support.installation import COMMAND

SKILL = "skills/xingxi/SKILL.md"
TURNS = ("SessionStart", "UserPromptSubmit", "Stop", "SubagentStart")
FOR_USER = {
    "claude-code": [".claude.json", ".claude/settings.json", f".claude/{SKILL}"],
    "codex": [f".agents/{SKILL}", ".codex/config.toml", ".codex/hooks.json"],
    "gemini": [f".agents/{SKILL}", ".gemini/settings.json"],
    "cursor": [".cursor/hooks.json", ".cursor/mcp.json", f".cursor/{SKILL}"],
    "copilot": [f".agents/{SKILL}", ".copilot/hooks/xingxi.json", ".copilot/mcp-config.json"],
    "opencode": [f".agents/{SKILL}", ".config/opencode/opencode.json", ".config/opencode/plugins/xingxi.js"],
    "qwen": [".qwen/settings.json", f".qwen/{SKILL}"],
    "vscode": [f".agents/{SKILL}", ".config/Code/User/mcp.json", ".copilot/hooks/xingxi-vscode.json"],
}
FOR_PROJECT = FOR_USER | {
    "claude-code": [".claude/settings.local.json", f".claude/{SKILL}", ".mcp.json"],
    "copilot": [f".agents/{SKILL}", ".github/hooks/xingxi.json", ".github/mcp.json"],
    "opencode": [f".agents/{SKILL}", ".opencode/plugins/xingxi.js", "opencode.json"],
    "vscode": [f".agents/{SKILL}", ".github/hooks/xingxi-vscode.json", ".vscode/mcp.json"],
}


def server(space):
    arguments = [COMMAND[1], "mcp", "--space", str(space.uuid), "--tools", "everyday"]
    return {"command": sys.executable, "args": arguments, "env": {"XINGXI_DATA_DIR": str(settings.DATA_DIR)}}


def words(host, space):
    return [*COMMAND, "hook", host, "--space", str(space.uuid), "--data-dir", str(settings.DATA_DIR)]


def grouped(hook, *events, **matched):
    group = {"hooks": [{"type": "command", **hook}]}
    return {event: [group] for event in events} | {
        event: [group | {"matcher": each}] for event, each in matched.items()
    }


def test_claude_code(space, home):
    connect("claude-code", space)
    hook = {"command": quoting.join(*words("claude-code", space)), "timeout": 10}
    assert read(home / ".claude.json") == {"mcpServers": {"xingxi": server(space) | {"alwaysLoad": True}}}
    tools = {"PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit", "PostToolUseFailure": "Bash|PowerShell"}
    assert read(home / ".claude/settings.json") == {"hooks": grouped(hook, *TURNS, **tools)}
    assert tree(home / ".claude/skills") == tree(settings.ASSETS_DIR / "skills")


def test_codex(space, home):
    (note,) = connect("codex", space).notes
    hook = {"command": quoting.join(*words("codex", space)), "timeout": 10}
    assert tomllib.loads((home / ".codex/config.toml").read_text()) == {
        "mcp_optional_startup_grace_ms": 10_000,
        "mcp_servers": {"xingxi": server(space)},
    }
    assert read(home / ".codex/hooks.json") == {"hooks": grouped(hook, *TURNS, PostToolUse="Bash|apply_patch")}
    assert "/hooks" in note


def test_gemini(space, home):
    connect("gemini", space)
    hook = {"name": "xingxi", "command": quoting.join(*words("gemini", space)), "timeout": 10_000}
    assert read(home / ".gemini/settings.json") == {
        "mcpServers": {"xingxi": server(space)},
        "hooks": grouped(
            hook,
            "SessionStart",
            "BeforeAgent",
            "AfterAgent",
            AfterTool="read_file|write_file|replace|run_shell_command",
        ),
    }


def test_cursor(space, home):
    (note,) = connect("cursor", space).notes
    hooks = [{"command": quoting.join(*words("cursor", space)), "timeout": 10}]
    assert read(home / ".cursor/mcp.json") == {"mcpServers": {"xingxi": server(space)}}
    assert read(home / ".cursor/hooks.json") == {
        "version": 1,
        "hooks": {
            "sessionStart": hooks,
            "beforeSubmitPrompt": hooks,
            "afterAgentResponse": hooks,
            "postToolUse": [hooks[0] | {"matcher": "Read|Write"}],
        },
    }
    assert "cannot add context to a prompt" in note


@pytest.mark.parametrize("host", FOR_PROJECT)
def test_a_project_and_the_user_are_connected_apart(space, home, tmp_path, host):
    connect(host, space, project=tmp_path)
    assert (files_in(tmp_path), tree(home)) == (FOR_PROJECT[host], {})
    assert "the hooks of both connections run" in connect(host, space).warnings[0]
    disconnect(host, project=tmp_path)
    assert (tree(tmp_path), files_in(home)) == ({}, FOR_USER[host])
    disconnect(host)
    assert tree(home) == {}


@pytest.mark.parametrize(
    ("host", "events"),
    [
        ("claude-code", ["SessionStart", "UserPromptSubmit", "SubagentStart", "PostToolUse", "PostToolUseFailure"]),
        ("codex", ["SessionStart", "UserPromptSubmit", "SubagentStart", "PostToolUse"]),
        ("gemini", ["SessionStart", "BeforeAgent", "AfterTool"]),
        ("cursor", ["sessionStart", "postToolUse"]),
    ],
)
def test_without_capture_only_the_events_that_add_context_are_left(space, host, events):
    connect(host, space)
    outcome = connect(host, space, capture=False)
    hooks = read(outcome.connection.hooks_file)["hooks"]
    assert list(hooks) == events
    assert json.dumps(hooks).count("--no-capture") == json.dumps(hooks).count("--space") == len(events)
    assert outcome.recorded.startswith("No prompt or answer")


@pytest.mark.parametrize(
    ("host", "variable", "moved", "at_home"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", [".claude.json", "settings.json", SKILL], []),
        ("codex", "CODEX_HOME", ["config.toml", "hooks.json"], [f".agents/{SKILL}"]),
        ("gemini", "GEMINI_CLI_HOME", FOR_USER["gemini"], []),
        ("copilot", "COPILOT_HOME", ["hooks/xingxi.json", "mcp-config.json"], [f".agents/{SKILL}"]),
        ("qwen", "QWEN_HOME", ["settings.json", SKILL], []),
    ],
)
def test_a_variable_moves_the_files(space, home, tmp_path, monkeypatch, host, variable, moved, at_home):
    monkeypatch.setenv(variable, str(tmp_path))
    connect(host, space)
    assert (files_in(tmp_path), files_in(home)) == (moved, at_home)
    monkeypatch.delenv(variable)
    assert f"run `{variable}={tmp_path} " in disconnect(host).notes[0]
    assert files_in(tmp_path) == moved


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "cursor", "copilot", "qwen", "vscode"])
def test_a_shell_reads_awkward_paths_back_whole(host):
    awkward = ["/a b/it's", '/"星汐"/$HOME/${HOME}/`id`;$']
    line = HOSTS[host].format_hook(["printf", r"%s\n", *awkward])["command"]
    assert subprocess.check_output(line, shell=True, encoding="utf-8").splitlines() == awkward


def test_gemini_finds_no_variable_to_expand_in_a_path():
    entry = HOSTS["gemini"].format_server({"command": "printenv", "args": ["DATA"], "env": {"DATA": "/a/$HOME/${b}"}})
    assert not re.search(r"\$[\w{]", json.dumps(entry))
    assert subprocess.check_output([entry["command"], *entry["args"]], text=True) == "/a/$HOME/${b}\n"


@pytest.mark.parametrize(("own", "connected"), [(2500, 10_000), (30_000, 30_000), (0, 0)])
def test_codexs_wait_for_servers_is_never_shortened(space, home, own, connected):
    text = "mcp_optional_startup_grace_ms = {}  # mine\n"
    config = write(home / ".codex/config.toml", text.format(own))
    connect("codex", space)
    assert config.read_text().startswith(text.format(connected))
    disconnect("codex")
    assert config.read_text() == text.format(own)


def test_a_project_does_not_override_a_longer_wait(space, home, tmp_path):
    write(home / ".codex/config.toml", "mcp_optional_startup_grace_ms = 30000\n")
    connect("codex", space, project=tmp_path)
    assert list(tomllib.loads((tmp_path / ".codex/config.toml").read_text())) == ["mcp_servers"]


def test_a_project_is_a_folder_other_than_home(space, home):
    for project, refusal in [(home, "home folder"), (home / "absent", "no folder"), (home / ("x" * 300), "no folder")]:
        with pytest.raises(AppError, match=refusal):
            connect("codex", space, project=project)
    assert tree(home) == {}


def test_claude_desktop_gets_the_server_alone(space, home, tmp_path):
    assert connect("claude-desktop", space).recorded.startswith("No prompt or answer")
    assert files_in(home) == [".config/Claude/claude_desktop_config.json"]
    assert read(home / files_in(home)[0]) == {"mcpServers": {"xingxi": server(space)}}
    with pytest.raises(AppError, match="no settings for one project"):
        connect("claude-desktop", space, project=tmp_path)


@pytest.mark.parametrize("host", HOSTS)
def test_a_new_connection_is_healthy(space, host):
    connect(host, space)
    assert [each.troubles for each in health.inspect_connections()] == [[]]


def test_a_hooks_line_for_windows_is_powershells(monkeypatch):
    monkeypatch.setattr(quoting, "IS_WINDOWS", True)
    hook = HOSTS["claude-code"].format_hook([r"C:\It's $me\python.exe", "hook", "--space", "1e5"])
    assert (hook["command"], hook["shell"]) == (r"& 'C:\It''s $me\python.exe' hook --space '1e5'", "powershell")


def test_with_no_host_those_that_are_found_are_listed(installation):
    installation.env["PATH"] = ""
    (installation.home / ".qwen").mkdir()
    assert installation.run("connect")["hosts"] == [{"host": "qwen", "title": "Qwen Code", "spaces": []}]
    assert not installation.folder.exists()
    installation.run("space", "create", "Work")
    installation.run("connect", "codex")
    assert re.search(r"codex +Codex +connected to Work\nqwen .*not connected", installation.attempt("connect").stdout)
