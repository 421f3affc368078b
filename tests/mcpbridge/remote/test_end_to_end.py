"""A laptop and a real team server, each in processes of its own."""

import json
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import mcp
import pytest

from tests.mcpbridge.connect.disk import read, tree, write
from tests.support.installation import COMMAND, Installation, execute, play_with, result_of
from tests.support.team import team_installation

RULE = "永远不要用 pip。"


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    hub = team_installation(tmp_path_factory.mktemp("hub") / "data")
    hub.url = hub.env["XINGXI_PUBLIC_URL"]
    hub.run("user", "add", "ada", "--admin")
    hub.run("user", "add", "bo")
    hub.run("space", "create", "Team")
    hub.run("member", "add", "bo", "--space", "Team", "--role", "contributor")
    hub.key = hub.run("key", "create", "--user", "bo", "--name", "laptop")["key"]
    return hub


@pytest.fixture
def laptop(tmp_path):
    laptop = Installation(tmp_path / "unused", XINGXI_DATABASE_URL="")
    yield laptop
    assert not laptop.folder.exists()


def run_hook(laptop, words, name, **fields):
    """As a host may run it: with nothing of the environment but an empty home folder."""
    event = json.dumps({"hook_event_name": name, "session_id": "s"} | fields)
    home = laptop.home / "empty"
    done = subprocess.run(words, input=event, env={"HOME": str(home)}, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr, home.exists()) == (0, "", False)
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def claude_hook(laptop):
    (hook,) = read(laptop.home / ".claude/settings.json")["hooks"]["Stop"][0]["hooks"]
    return ["/bin/sh", "-c", hook["command"]]


def play_entry(laptop, entry, play):
    env = {"HOME": str(laptop.home), **entry.get("env", {})}
    return play_with(lambda: mcp.StdioServerParameters(command=entry["command"], args=entry["args"], env=env), play)


async def turns_of(client):
    (session,) = (await result_of(client, "session_list"))["sessions"]
    return (await result_of(client, "session_read", sessionId=session["id"]))["messages"]


def test_tools_and_hooks_with_the_server_up_then_down_then_up(hub, laptop, tmp_path):
    clone = tmp_path / "checkout"
    write(clone / ".git/config", '[remote "origin"]\nurl = https://bo:Gecko4417@example.test/tide/shop.git\n')
    with hub.serve():
        assert "refused the key" in laptop.refusal("connect", "codex", "--url", hub.url, "--key", "xingxi_wrong")
        planned = laptop.attempt("connect", "claude-code", "--url", hub.url, "--key", hub.key, "--dry-run")
        assert (planned.returncode, hub.key in planned.stdout + planned.stderr, tree(laptop.home)) == (0, False, {})
        words = [*COMMAND, "connect", "claude-code", "--url", hub.url, "--key", "-"]
        subprocess.run(words, input=f"{hub.key}\n", text=True, env=laptop.env, check=True, capture_output=True)
    hook, entry = claude_hook(laptop), read(laptop.home / ".claude.json")["mcpServers"]["xingxi"]

    async def play(client):
        assert "recall" in [tool.name for tool in (await client.list_tools()).tools]
        assert "cannot be reached" in (await client.call_tool("recall", {"query": "pip"})).content[0].text
        with hub.serve():
            claim = {"title": "规则", "body": RULE, "kind": "rule", "quote": RULE, "repository": str(clone)}
            rule = await result_of(client, "remember", **claim, always=True)
            hub.run("review", "share", rule["ref"], "--user", "bo")
            hub.run("review", "accept", rule["ref"], "--always")
            assert (await client.call_tool("read", {"ref": "0" * 8})).is_error
            return await result_of(client, "recall", repository=str(clone))

    brief = play_entry(laptop, entry, play)
    assert [(item["text"], item["repository"]) for item in brief["items"]] == [(RULE, "tide/shop")]
    assert ("mcp", "laptop") in execute(hub.folder / "xingxi.sqlite", "SELECT actor_name, key_name FROM spaces_event")

    assert run_hook(laptop, hook, "UserPromptSubmit", prompt="One <private>numbat</private>", cwd=str(clone)) == ""
    assert run_hook(laptop, hook, "Stop", last_assistant_message="Two") == ""
    report, back_at = laptop.attempt("doctor").stdout, datetime.now(UTC)
    assert ("cannot be reached" in report, f"wait for {hub.url}: 2." in report) == (True, True)
    assert " connect " not in report

    with hub.serve(), ThreadPoolExecutor(3) as threads:
        laptop.env["XINGXI_KEY"] = hub.key
        laptop.run("connect", "gemini", "--url", hub.url)
        list(threads.map(lambda _: run_hook(laptop, hook, "SessionStart"), range(3)))
        assert RULE in run_hook(laptop, hook, "SessionStart", cwd=str(clone))
        event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Three"})
        subprocess.run([*COMMAND, "hook", "claude-code", "--url", hub.url], input=event, text=True, env=laptop.env)
        turns = laptop.agent(turns_of, "--url", hub.url)
        assert laptop.run("doctor")["ok"]
    assert [turn["body"] for turn in turns] == ["One", "Two", "Three"]
    assert [datetime.fromisoformat(turn["createdAt"]) < back_at for turn in turns] == [True, True, False]
    assert hub.call("session_list")["sessions"] == []
    for host in ("claude-code", "gemini"):
        laptop.run("connect", host, "--remove")
    assert hub.key not in str(tree(laptop.home))


def test_a_connection_on_the_server_acts_as_its_user(hub):
    hub.run("connect", "codex", "--user", "bo")
    entry = tomllib.loads((hub.home / ".codex/config.toml").read_text())["mcp_servers"]["xingxi"]
    printed = hub.attempt("mcp", "--print-config", "--user", "bo").stdout
    assert json.loads(printed)["mcpServers"]["xingxi"]["args"][-2:] == ["--user", "bo"]
    line = read(hub.home / ".codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["command"]
    run_hook(hub, ["/bin/sh", "-c", line], "UserPromptSubmit", prompt="The quokka is mine.", session_id="local")
    found = play_entry(hub, entry, lambda client: result_of(client, "recall", query="quokka"))
    assert ([item["text"] for item in found["items"]], hub.call("recall", query="quokka")["items"]) == (
        ["The quokka is mine."],
        [],
    )
