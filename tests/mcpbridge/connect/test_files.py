"""Nothing of the user's is lost, by connecting or by disconnecting."""

import json
import os
import tomllib

import pytest
from django.conf import settings

from mcpbridge.connect import contents, files, record
from mcpbridge.connect.services import connect, disconnect
from mcpbridge.hosts import HOSTS
from spaces.lib.errors import AppError
from tests.mcpbridge.connect.disk import edit, files_in, read, tree, write

MINE = {"type": "command", "command": "say 完成"}
TOML = """\
# 我的设置
model   = "o5"  # the usual

[mcp_servers.docs]
command = 'docs'

# Trusted folders
[projects."/code/a b"]
trust_level = "trusted"
"""
OWN_FILES = {
    ".claude.json": '{"zebra": "星汐 \\ud83d", "mcpServers": {"docs": {"args": [1.0]}}, "apple": {}}',
    ".claude/settings.json": {"hooks": {"Stop": [{"hooks": [MINE]}], "SessionStart": []}},
    ".codex/config.toml": TOML,
    ".codex/hooks.json": "",
    ".gemini/settings.json": b'\xef\xbb\xbf{\r\n\t"mcpServers": {}\r\n}\r\n',
    ".cursor/hooks.json": {"version": 1, "hooks": {"sessionStart": [{"command": "./mine.sh"}]}},
    ".qwen/settings.json": '{\n  // Dark at night\n  "ui": {"theme": "Dracula"}, /* for now */\n}\n',
    ".copilot/mcp-config.json": "// Nothing yet\n",
    ".config/opencode/opencode.json": {"mcp": {"docs": {"type": "local"}}},
    ".agents/skills/other/SKILL.md": "Mine.",
}


@pytest.fixture
def lived_in(home):
    for name, content in OWN_FILES.items():
        write(home / name, content)
    return tree(home)


@pytest.mark.parametrize("host", HOSTS)
def test_removal_gives_back_every_byte(space, outsider, home, lived_in, host):
    connect(host, outsider, capture=False)
    connect(host, space)
    assert str(outsider.uuid) not in str(tree(home))
    disconnect(host)
    assert tree(home) == lived_in
    assert not record.locate_file().exists()


@pytest.mark.parametrize("host", HOSTS)
def test_a_second_run_and_a_dry_run_write_nothing(space, outsider, home, lived_in, host):
    def stamps():
        paths = [*home.rglob("*"), *settings.DATA_DIR.glob("host-files/*"), *settings.DATA_DIR.glob("*.json")]
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}

    before = stamps()
    planned = connect(host, space, dry_run=True).changes
    assert stamps() == before
    done = connect(host, space).changes
    assert [change.write.after for change in planned] == [change.write.after for change in done]
    before = stamps()
    assert connect(host, space).changes == []
    assert connect(host, outsider, dry_run=True).changes
    assert disconnect(host, dry_run=True).changes
    assert stamps() == before


def test_json_keeps_its_order_its_text_and_its_manner(space, home, lived_in):
    connect("claude-code", space)
    connect("gemini", space)
    assert '"zebra": "星汐 \\ud83d"' in (home / ".claude.json").read_text("utf-8")
    assert list(read(home / ".claude.json")) == ["zebra", "mcpServers", "apple"]
    assert list(read(home / ".claude.json")["mcpServers"]) == ["docs", "xingxi"]
    assert read(home / ".claude/settings.json")["hooks"]["Stop"][0] == {"hooks": [MINE]}
    assert (home / ".gemini/settings.json").read_bytes().startswith(b'\xef\xbb\xbf{\r\n\t"mcpServers": {\r\n\t\t"x')


def test_a_link_and_a_mode_are_kept_and_a_private_copy_is_saved(space, home, tmp_path):
    kept = write(tmp_path / "dotfiles.json", "{}")
    kept.chmod(0o640)
    (home / ".claude.json").symlink_to(kept)
    copy = connect("claude-code", space).changes[0].write.copy
    assert (home / ".claude.json").is_symlink()
    assert (list(read(kept)), kept.stat().st_mode & 0o777) == (["mcpServers"], 0o640)
    assert (copy.read_text(), copy.stat().st_mode & 0o777) == ("{}", 0o600)


@pytest.mark.parametrize(
    "own",
    [
        TOML,
        TOML.replace("\n", "\r\n"),
        "",
        "# Only a comment\n",
        'model = "o5"\n',
        "[tui]\nx = 1\n",
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\n',
        '[mcp_servers]\ndocs = { command = "docs" }\n',
        '[mcp_servers.a]\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
        '[mcp_servers.xingxi]\ncommand = "old"  # by hand\n',
    ],
)
def test_toml_keeps_its_lines_and_those_added_since(space, outsider, home, own):
    config = write(home / ".codex/config.toml", own)
    connect("codex", outsider)
    connect("codex", space)
    assert str(space.uuid) in tomllib.loads(config.read_text())["mcp_servers"]["xingxi"]["args"]
    added = "\n# About the next table\n[later]\nx = 1\n"
    write(config, config.read_bytes() + added.encode())
    disconnect("codex")
    assert list(filter(None, config.read_text().splitlines())) == list(filter(None, (own + added).splitlines()))


def test_tools_allowed_in_codex_do_not_keep_the_server_there(space, home):
    connect("codex", space)
    config = home / ".codex/config.toml"
    write(config, config.read_text() + '\n[mcp_servers.xingxi.tools.recall]\napproval_mode = "approve"\n')
    assert connect("codex", space).changes == []
    disconnect("codex")
    assert tree(home) == {}


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("claude-code", ".claude/settings.json", "{,}"),
        ("claude-code", ".claude/settings.json", "[]"),
        ("claude-code", ".claude/settings.json", b"\xff\xfe{\x00}\x00"),
        ("claude-code", ".claude/settings.json", {"hooks": []}),
        ("claude-code", ".claude/settings.json", {"hooks": None}),
        ("claude-code", ".claude/settings.json", {"hooks": {"Stop": {}}}),
        ("claude-code", ".claude/settings.json", {"hooks": {"Stop": ["say"]}}),
        ("claude-code", ".claude/settings.json", {"hooks": {"Stop": [{"hooks": "say"}]}}),
        ("claude-code", ".claude/skills", "A file where a folder belongs."),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "[[mcp_servers]]"),
        ("gemini", ".gemini/settings.json", "{ /* It never ends.\n}"),
        ("cursor", ".cursor/hooks.json", {"hooks": {"sessionStart": ["say"]}}),
    ],
)
def test_a_bad_file_is_refused_before_any_is_written(space, home, host, name, content):
    write(home / name, content)
    before = tree(home)
    with pytest.raises(AppError, match=f"{name}.* cannot be used"):
        connect(host, space)
    assert tree(home) == before
    assert not record.locate_file().exists()


def test_a_full_disk_leaves_everything_as_it_was(space, home, lived_in, monkeypatch):
    room = iter(range(4))

    def fsync(_descriptor):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(AppError, match="No space left"):
        connect("claude-code", space)
    assert tree(home) == lived_in


def test_what_the_host_writes_meanwhile_is_not_overwritten(space, home, monkeypatch):
    state, write_all = write(home / ".claude.json", {"starts": 1}), files.write_all
    monkeypatch.setattr(files, "write_all", lambda writes: (write(state, {"starts": 2}), write_all(writes)))
    with pytest.raises(AppError, match="has just been changed"):
        connect("claude-code", space)
    assert tree(home) == {".claude.json": b'{"starts": 2}'}


def test_what_was_added_since_stays(space, home):
    connect("claude-code", space)
    connect("cursor", space)
    edit(home / ".claude.json", lambda data: data.update(theme="dark"))
    edit(home / ".claude/settings.json", lambda data: data["hooks"]["Stop"][0]["hooks"].append(MINE))
    edit(home / ".cursor/hooks.json", lambda data: data["hooks"].update(stop=[MINE]))
    write(home / ".claude/skills/xingxi/notes.md", "Mine.")
    disconnect("claude-code")
    disconnect("cursor")
    assert read(home / ".claude.json") == {"theme": "dark"}
    assert read(home / ".claude/settings.json") == {"hooks": {"Stop": [{"hooks": [MINE]}]}}
    assert read(home / ".cursor/hooks.json") == {"version": 1, "hooks": {"stop": [MINE]}}
    assert files_in(home / ".claude/skills") == ["xingxi/notes.md"]


def test_a_hook_is_replaced_where_it_stands(space, outsider, home):
    hooks = connect("codex", outsider).connection.hooks_file
    edit(hooks, lambda data: data["hooks"]["Stop"].append({"hooks": [MINE]}))
    connect("codex", space)
    ours, mine = read(hooks)["hooks"]["Stop"]
    assert str(space.uuid) in ours["hooks"][0]["command"]
    assert mine == {"hooks": [MINE]}


def test_the_users_own_server_and_skill_come_back(space, outsider, home):
    write(home / ".claude.json", {"mcpServers": {"xingxi": {"command": "mine"}, "z": {}}})
    write(home / ".claude/skills/xingxi/SKILL.md", "Mine.")
    before = tree(home)
    assert ["replaces your own" in warning for warning in connect("claude-code", space).warnings] == [True, True]
    assert ["replaces your own" in warning for warning in connect("claude-code", outsider).warnings] == [False]
    disconnect("claude-code")
    assert tree(home) == before


def test_an_edited_server_and_skill_stay_but_a_hook_with_another_timeout_goes(space, home):
    connect("claude-code", space)
    edit(home / ".claude.json", lambda data: data["mcpServers"]["xingxi"]["env"].update(TZ="UTC"))
    edit(home / ".claude/settings.json", lambda data: data["hooks"]["Stop"][0]["hooks"][0].update(timeout=60))
    skill = write(home / ".claude/skills/xingxi/SKILL.md", "Edited.")
    assert ["you have edited it" in warning for warning in disconnect("claude-code").warnings] == [True, True]
    assert files_in(home) == [".claude.json", ".claude/skills/xingxi/SKILL.md"]
    assert (read(home / ".claude.json")["mcpServers"]["xingxi"]["env"]["TZ"], skill.read_text()) == ("UTC", "Edited.")


def test_a_shared_skill_stays_while_one_host_needs_it(space, home, monkeypatch):
    connect("codex", space)
    monkeypatch.setattr(contents, "read_skill_files", lambda: {"SKILL.md": "Newer."})
    assert connect("gemini", space).warnings == []
    disconnect("gemini")
    assert (home / ".agents/skills/xingxi/SKILL.md").read_text() == "Newer."
    disconnect("codex")
    assert tree(home) == {}


def test_hooks_are_not_doubled_when_the_record_is_lost(space):
    hooks = connect("codex", space).connection.hooks_file
    record.locate_file().unlink()
    assert connect("codex", space).changes == []
    disconnect("codex")
    assert "hook codex" not in json.dumps(read(hooks))
