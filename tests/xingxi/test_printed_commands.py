"""A command that Xingxi prints must run as printed, in a shell that has neither it nor uv on its PATH."""

import html
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from spaces.lib import shell
from spaces.search.embeddings import state
from tests.support import make
from tests.support.installation import ROOT
from tests.xingxi.importing.exports import gpt_chat


@pytest.fixture
def paste(tmp_path):
    def run(line):
        env = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "BROWSER": "true"}
        done = subprocess.run(line, shell=True, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def printed_on(page):
    return html.unescape(re.search(r"<pre[^>]*>(.*?)</pre>", page.text)[1])


def test_the_sign_in_command(stranger, installation, settings, paste):
    installation.run("space", "list")
    settings.DATA_DIR = installation.folder
    assert (installation.folder / "access-token").read_text() in paste(printed_on(stranger.get("/")))


@pytest.mark.sqlite
def test_the_restore_command_and_what_it_says_to_do_next(owner, space, installation, settings, tmp_path, paste):
    installation.run("space", "create", "Kept")
    installation.run("backup")
    settings.DATA_DIR = installation.folder
    owner.get("/", {"token": (installation.folder / "access-token").read_text()})
    line = printed_on(owner.get(make.url("backups", space)))
    steps = paste(line.replace(str(Path.home() / "xingxi-restored"), str(tmp_path / "restored")))
    assert str(tmp_path / "restored") in paste(re.search(r"`([^`]*--print-config)`", steps)[1])


def test_the_doctors_fix(installation, paste):
    (fix,) = (each["fix"] for each in installation.run("doctor")["findings"] if each["check"] == "backups")
    paste(fix.split("`")[1])
    assert len(installation.run("backup", "list")["backups"]) == 1


def test_the_command_that_installs_the_onnx_runtime_names_a_program_that_is_there(monkeypatch):
    monkeypatch.setattr(state, "find_spec", lambda _name: None)
    assert state.explain_missing_extra(state.Choice(state.DEFAULT_MODEL, False, "1")) == ""
    line = state.explain_missing_extra(state.Choice("harbour/small", False, "1")).split("`")[1]
    assert Path(shlex.split(line)[0]).is_file()


def test_the_bare_name_is_printed_where_an_installer_linked_it(tmp_path, monkeypatch):
    own = Path(sys.executable).with_name("xingxi")
    monkeypatch.setenv("PATH", str(own.parent))
    assert shell.program() == [str(own)]
    (tmp_path / "xingxi").symlink_to(own)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert shell.program() == ["xingxi"]


def test_no_message_spells_a_command_by_itself():
    folders = ("xingxi", "spaces", "changes", "knowledge", "chat", "mcpbridge", "templates")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".html")]
    assert [path for path in files if re.search(r"[`>\"](xingxi|uv sync) [a-z-]", path.read_text("utf-8"))] == []


def test_an_import_of_chat_says_how_to_get_memories_from_it(installation, tmp_path, paste):
    installation.run("space", "create", "Work")
    (export := tmp_path / "conversations.json").write_text(json.dumps([gpt_chat("I live in Leeds.")]))
    paste(re.search(r"`([^`]*)`", installation.attempt("import", export).stdout)[1])
    assert [item["title"] for item in installation.run("review", "list")["items"]] == ["I live in Leeds"]
