"""The command, and what `doctor` and the page say of its connections."""

import shutil
import subprocess
from pathlib import Path

import pytest

from mcpbridge.connect import contents, health, record
from mcpbridge.connect.services import connect
from spaces.lib import installation
from spaces.lib.folder import data_folder
from spaces.services import delete_space
from tests.mcpbridge.connect.disk import edit, tree, write
from tests.support import make
from xingxi.ops import doctor


def problems():
    return [(trouble.problem, trouble.is_fault) for state in health.inspect_connections() for trouble in state.troubles]


def test_the_command_and_the_doctors_fix(installation, tmp_path):
    def findings():
        report = installation.attempt("doctor").stdout
        return report[report.index("connections") :]

    installation.run("space", "create", "Work")
    moved = tmp_path / "it's 我的"
    installation.env["CODEX_HOME"] = str(moved)
    planned = installation.run("connect", "codex", "--space", "Work", "--no-capture", "--dry-run")
    assert planned["changes"][0] == {
        "file": str(moved / "config.toml"),
        "action": "create",
        "entries": ["mcp_optional_startup_grace_ms", "the MCP server"],
        "copy": None,
    }
    printed = installation.attempt("connect", "codex", "--space", "Work", "--no-capture").stdout
    assert f"create  {moved / 'hooks.json'}: the SessionStart hook, the UserPromptSubmit hook, " in printed
    assert "No prompt or answer" in printed
    connected = tree(moved)

    del installation.env["CODEX_HOME"]
    (moved / "hooks.json").unlink()
    report = findings()
    assert "the SessionStart hook is gone" in report
    subprocess.run(report.split("`")[1], shell=True, env=installation.env, check=True, capture_output=True)
    assert (findings(), tree(moved)) == ("connections\n", connected)

    installation.env["CODEX_HOME"] = str(moved)
    assert [change["action"] for change in installation.run("connect", "codex", "--remove")["changes"]] == [
        "delete"
    ] * 3
    assert (moved.exists(), tree(installation.home)) == (False, {})


def test_a_deleted_space_is_mended_by_removal(space, owner, outsider, home):
    hooks_file = connect("cursor", space).connection.hooks_file
    delete_space(space, space.name)
    (finding,) = doctor.check_connections(data_folder())
    assert finding.problem == "Cursor: Its space has been deleted."
    assert finding.fix.endswith("connect cursor --remove`.")
    assert "Its space has been deleted." in owner.get(make.url("agent_setup", outsider)).text
    owner.post(make.url("agent_disconnect", outsider), {"hooks_file": hooks_file})
    assert tree(home) == {}


def test_a_project_that_is_gone(space, tmp_path):
    connect("gemini", space, project=tmp_path)
    shutil.rmtree(tmp_path)
    assert problems() == [("Its project folder is gone.", True)]


def test_a_missing_interpreter_and_an_old_skill_are_mended_by_connecting(space, home, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(installation, "PROGRAM", ["/gone/python", "-m", "xingxi"])
        earlier.setattr(contents, "read_skill_files", lambda: {"SKILL.md": "Old.", "old/page.md": "Dropped since."})
        connect("claude-code", space)
    assert problems() == [("It runs /gone/python, which is gone.", True), ("Its skill is out of date.", False)]
    assert connect("claude-code", space).warnings == problems() == []
    assert "/gone/python" not in str(tree(home))
    assert not (home / ".claude/skills/xingxi/old").exists()


def test_an_edited_entry_and_a_broken_file(space, home):
    connect("cursor", space)
    edit(home / ".cursor/mcp.json", lambda data: data["mcpServers"]["xingxi"].update(args=[]))
    write(home / ".cursor/hooks.json", "[]")
    assert problems() == [
        (f"{home}/.cursor/hooks.json cannot be used: it is not an object. Mend it, and try again.", True),
        (f"In {home}/.cursor/mcp.json, the MCP server has been edited.", False),
    ]


def test_a_damaged_record_is_reported(space, owner):
    write(record.locate_file(), "{")
    (finding,) = doctor.check_connections(data_folder())
    assert "connections.json is damaged" in finding.problem
    assert "connections.json is damaged" in owner.get(make.url("agent_setup", space)).text


def test_with_no_connection_home_is_not_looked_at(space, owner, home, monkeypatch):
    write(home / ".claude.json", "not JSON")
    monkeypatch.setattr(Path, "home", lambda: pytest.fail("The home folder was asked for."))
    assert list(doctor.check_connections(data_folder())) == []
    assert owner.get(make.url("agent_setup", space)).text.count("Not connected") == 9


@pytest.mark.parametrize("project", ["code/harbour", "~nobody-at-all/code", "/a\0b", "~"])
def test_the_page_refuses_a_wrong_project(space, owner, home, project):
    assert owner.post(make.url("agent_connect", space), {"host": "codex", "project": project}).status_code == 400
    assert tree(home) == {}
