"""The background server, in real processes. After each trial every turn is there once, and no process is left."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest

from mcpbridge.hooks.client import entry
from spaces.lib import launch, limits, server_link
from tests.support.installation import ROOT, Installation, execute, free_port, make_newer
from tests.support.make import eventually
from tests.support.trials import short_and_long

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Processes are looked for in /proc.")

RULE = "Never push to main."


class Desk(Installation):
    """An installation that may start its server, with an agent's host beside it."""

    def hook(self, name, text="", session="s", *options, command=None):
        event = {"hook_event_name": name, "session_id": session, "prompt": text, "last_assistant_message": text}
        words = [*(command or self.command), "hook", "claude-code", "--data-dir", self.folder, *options]
        # Reading its pipes to their end would hang if the server had kept one.
        done = subprocess.run(words, input=json.dumps(event), env=self.env, capture_output=True, text=True, timeout=30)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def confirm_rule(self):
        rule = self.call("remember", title="Main", body=RULE, kind="rule", quote=RULE)
        self.run("review", "accept", rule["ref"], "--always")

    @property
    def record(self):
        return server_link.find(self.folder)

    @property
    def turns(self):
        rows = "SELECT body FROM spaces_version JOIN chat_message USING (record_id) ORDER BY record_id"
        return [body for (body,) in execute(self.folder / "xingxi.sqlite", rows)]

    @property
    def processes(self):
        found = []
        for file in Path("/proc").glob("[0-9]*/environ"):
            try:
                is_ours = f"XINGXI_DATA_DIR={self.folder}\0".encode() in file.read_bytes()
            except OSError:
                continue
            found += [int(file.parent.name)] * is_ours
        return found


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "data", XINGXI_BACKGROUND="", BROWSER="true")
    desk.run("space", "create", "Work")
    yield desk
    launch.stop(desk.folder)
    eventually(lambda: not desk.processes)


def test_sessions_that_start_at_once_get_one_server_which_has_none_of_the_hosts_secrets(desk):
    desk.confirm_rule()
    desk.env |= {"ANTHROPIC_API_KEY": "gecko", "XINGXI_KEY": "gecko", "PORT": "3000", "HF_HOME": "/models"}

    def session(name):
        return desk.hook("SessionStart", session=name) + desk.hook("UserPromptSubmit", f"From {name}", name)

    with ThreadPoolExecutor(4) as threads:
        assert [output.count(RULE) for output in threads.map(session, "abcd")] == [1] * 4
    eventually(lambda: sorted(desk.turns) == [f"From {name}" for name in "abcd"])
    status = desk.run("start")
    assert (desk.processes, status["background"], status["url"].endswith(":3000")) == ([status["pid"]], True, False)
    environment = Path(f"/proc/{status['pid']}/environ").read_text()
    assert ("gecko" in environment, "HF_HOME=/models" in environment) == (False, True)
    assert os.getsid(status["pid"]) == status["pid"]
    assert (desk.run("stop"), desk.run("stop"), desk.run("status")["running"]) == (
        {"stopped": True},
        {"stopped": False},
        False,
    )


def test_a_server_that_is_killed_in_mid_turn_loses_nothing(desk):
    pid = desk.run("start")["pid"]
    with ThreadPoolExecutor(1) as thread:
        with desk.holding_the_lock():
            asking = thread.submit(desk.hook, "UserPromptSubmit", "One")
            eventually(lambda: list(desk.folder.glob("spool/*.json")))
            os.kill(pid, signal.SIGKILL)
        asking.result()
    desk.hook("Stop", "Two")
    eventually(lambda: desk.turns == ["One", "Two"])
    assert desk.record["pid"] != pid


def test_a_server_that_hangs_is_given_up_on_and_can_be_stopped(desk, monkeypatch):
    monkeypatch.setattr(launch, "STOP_SECONDS", 0.5)
    desk.confirm_rule()
    os.kill(desk.run("start")["pid"], signal.SIGSTOP)
    assert desk.hook("SessionStart") == ""
    assert launch.stop(desk.folder)
    assert RULE in desk.hook("UserPromptSubmit", "One")


def test_a_taken_port_is_passed_over_and_the_link_signs_in(desk):
    with socket.create_server(("127.0.0.1", port := free_port())):
        link = desk.attempt("open", "--port", port).stdout.strip()
    assert (f":{port}/" in link, link.startswith(desk.run("status")["url"])) == (False, True)
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as browser:
        assert "Work" in browser.get(link).text
    assert link.partition("=")[2] not in (desk.folder / launch.LOG).read_text()


@pytest.mark.parametrize("is_locked", [False, True])
def test_nothing_is_sent_to_a_process_that_has_a_dead_servers_port(desk, is_locked):
    with socket.create_server(("127.0.0.1", 0)) as stranger, ThreadPoolExecutor(1) as thread:
        stale = {"pid": 1, "version": "9.0", "is_background": True, "greeting": "hello", "proof": "secret"}
        (desk.folder / server_link.RECORD).write_text(json.dumps(stale | {"control_port": stranger.getsockname()[1]}))
        lock = server_link.try_lock(str(desk.folder / server_link.LOCK)) if is_locked else None
        asking = thread.submit(desk.hook, "UserPromptSubmit", "One", "s", "--no-background")
        if lock:
            with stranger.accept()[0] as connection:
                connection.sendall(b"a guess\n")
                assert connection.makefile().read() == "hello\n"
        asking.result()
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()
    if lock:
        os.close(lock)
    desk.hook("Stop", "Two", "s", "--no-background")
    assert (desk.turns, desk.processes) == (["One", "Two"], [])


@pytest.mark.parametrize("background", ["", "0"])
@short_and_long("seconds", 0, 60)
def test_a_locked_database_gives_the_brief_and_its_turns_keep_their_order_and_time(desk, background, seconds):
    desk.confirm_rule()
    desk.env["XINGXI_BACKGROUND"] = background
    with desk.holding_the_lock():
        assert RULE in desk.hook("SessionStart")
        desk.hook("UserPromptSubmit", "Log in with password=Heron4Lock22 <private>gecko</private>")
        desk.hook("Stop", "Two")
        spooled = "".join(file.read_text() for file in desk.folder.glob("spool/*"))
        assert ("Log in" in spooled, "Heron4" in spooled, "gecko" in spooled) == (True, False, False)
        time.sleep(seconds)
        unlocked_at = datetime.now(UTC)
    if background == "0":
        desk.hook("SessionStart", session="next")
        assert desk.processes == []
    eventually(lambda: desk.turns == ["Log in with password=[credential removed]", "Two"])
    (said,) = desk.call("conversation_recall")["messages"]
    assert datetime.fromisoformat(said["createdAt"]) < unlocked_at


def copy_installation(folder):
    for name in ("xingxi", "mcpbridge", "chat", "knowledge", "changes", "spaces", "static"):
        shutil.copytree(ROOT / name, folder / name)
    return [sys.executable, shutil.copy(ROOT / "manage.py", folder)]


def test_a_newer_installation_replaces_it_and_it_ends_when_that_is_gone(desk, tmp_path):
    newer = copy_installation(tmp_path / "newer")
    file = tmp_path / "newer/spaces/lib/installation.py"
    file.write_text(file.read_text().replace('VERSION = "', 'VERSION = "10'))
    desk.hook("UserPromptSubmit", "One")
    old = desk.record
    desk.hook("Stop", "Two", command=newer)
    new = desk.record
    desk.hook("UserPromptSubmit", "Three")
    assert (new["version"], desk.record["pid"]) == (f"10{old['version']}", new["pid"])
    eventually(lambda: desk.turns == ["One", "Two", "Three"] and desk.processes == [new["pid"]])
    shutil.rmtree(tmp_path / "newer")
    eventually(lambda: not desk.processes)


def test_it_ends_when_a_newer_release_upgrades_the_data_and_when_the_folder_is_removed(desk):
    desk.run("start")
    make_newer(desk.folder / "xingxi.sqlite")
    eventually(lambda: not desk.processes)
    execute(desk.folder / "xingxi.sqlite", "DELETE FROM django_migrations WHERE name = '9999_later'")
    desk.run("start")
    shutil.rmtree(desk.folder)
    eventually(lambda: not desk.processes)
    assert ("is gone" in desk.hook("UserPromptSubmit", "One"), desk.folder.exists()) == (True, False)


def test_it_outlives_the_host_that_started_it(desk):
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "One"})
    line = ["/bin/sh", "-c", '"$@"; echo done; exec sleep 60', "host", *desk.command, "hook", "codex"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, env=desk.env, start_new_session=True, **pipes) as host:
        host.stdin.write(event)
        host.stdin.close()
        assert host.stdout.readline() == "done\n"
        os.killpg(host.pid, signal.SIGKILL)
    eventually(lambda: desk.turns == ["One"])
    assert desk.processes == [desk.record["pid"]]


def test_the_owners_serve_takes_its_place_and_the_last_disconnection_ends_only_a_background_one(desk):
    for host in ("codex", "gemini"):
        desk.run("connect", host)
    background = desk.run("start")["pid"]
    desk.run("connect", "codex", "--remove")
    assert desk.record["pid"] == background
    with desk.serve() as server:
        desk.hook("UserPromptSubmit", "One")
        assert (desk.turns, desk.processes, desk.run("status")["url"]) == (["One"], [server.process.pid], server.url)
    desk.run("start")
    desk.run("connect", "gemini", "--remove")
    assert not desk.record


def test_a_hook_that_reaches_the_server_loads_neither_django_nor_the_rest_of_the_client(desk):
    desk.run("start")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "One"})
    words = [sys.executable, "-X", "importtime", ROOT / "manage.py", "hook", "codex"]
    loaded = subprocess.run(words, input=event, env=desk.env, capture_output=True, text=True).stderr
    assert [name for name in ("client.entry", "django", "client.responding") if name in loaded] == ["client.entry"]
    assert (desk.turns, entry.EVENT_BYTES) == (["One"], limits.HOOK_EVENT_BYTES)
