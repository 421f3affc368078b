"""What a laptop's hook sends, and what it keeps for later."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcpbridge.connect.services import connect_remote, disconnect
from mcpbridge.hooks import failures
from mcpbridge.hooks.reports import build_report
from mcpbridge.hosts import HOSTS
from mcpbridge.remote import delivery, spool
from mcpbridge.remote.delivery import Delivery
from mcpbridge.remote.spool import Spool
from spaces.lib import limits
from spaces.lib.errors import AppError
from tests.mcpbridge.connect.disk import tree
from tests.support.installation import COMMAND


@pytest.fixture
def remote(server):
    return connect_remote("codex", server.url, "Team_1").connection.remote


def hook(remote, text, name="UserPromptSubmit", *, captures=True):
    """The context, or None if the hook failed."""
    fields = {"hook_event_name": name, "session_id": "s", "cwd": "/home/ada/shop"}
    event = HOSTS["codex"].parse_event(fields | {"prompt": text, "last_assistant_message": text})
    try:
        return Delivery(remote.url, remote.key_file).send(build_report(event, remote.folder, captures=captures))
    except AppError:
        return None


def waiting(remote):
    return [turn.read()["text"] for turn in Spool(remote.folder).waiting()]


@pytest.mark.parametrize("status", [302, 400, 404, 429, 500, 502, 503])
def test_turns_wait_while_the_server_refuses_everything(server, remote, status):
    server.status = status
    assert [hook(remote, text) for text in "abcd"] == [None] * 4
    server.status = 200
    assert hook(remote, "e") == "For e"
    assert (server.texts, waiting(remote), set(server.paths)) == (list("abcde"), [], {"/hooks"})
    assert [report["is_late"] for report in server.reports] == [True] * 4 + [False]


def test_a_server_that_hangs_is_given_up_on(server, remote, monkeypatch):
    monkeypatch.setattr(delivery, "ANSWER_SECONDS", 0.05)
    server.is_answering.clear()
    assert (hook(remote, "a"), waiting(remote)) == (None, ["a"])


@pytest.mark.parametrize(("status", "held"), [(400, 0), (413, 0), (403, 2), (500, 2)])
def test_a_turn_that_alone_is_refused_is_dropped(server, remote, status, held):
    server.refusals["bad"] = status
    assert [hook(remote, text) for text in ("bad", "a", "b")].count(None) == held
    assert (server.texts, list(Spool(remote.folder).folder.iterdir())) == (["a", "b"], [])
    assert "A turn was dropped" in failures.read_log(remote.folder)[-1]


def test_a_damaged_turn_is_passed_over(server, remote):
    Spool(remote.folder).add({"id": "x"}).file.write_bytes(b"{\xff")
    assert (hook(remote, "a"), waiting(remote)) == ("For a", [])


def test_nothing_secret_is_spooled_or_sent(server, remote, home):
    server.status = 503
    hook(remote, "Use password=Gecko-4417-zz <private>quokka</private> here")
    hook(remote, "<private>numbat</private>")
    hook(remote, "So it is numbat.", "Stop")
    hook(remote, "Go on")
    hook(remote, "Done.", "Stop")
    spooled = str(tree(home))
    assert {turn.file.stat().st_mode & 0o777 for turn in Spool(remote.folder).waiting()} == {0o600}
    server.status = 200
    hook(remote, "", "SessionStart")
    assert server.texts[1:] == ["", "", "Go on", "Done.", ""]
    assert [word for word in ("Gecko", "quokka", "numbat", "/home/ada") if word in f"{spooled}{server.reports}"] == []


def test_without_capture_nothing_is_spooled_and_no_answer_is_sent(server, remote):
    assert (hook(remote, "a", captures=False), hook(remote, "b", "Stop", captures=False)) == ("For a", "")
    server.status = 503
    hook(remote, "c", captures=False)
    assert (server.texts, waiting(remote)) == (["a"], [])


def test_a_turn_too_long_to_store_is_not_sent_whole(server, remote):
    hook(remote, "word " * limits.MESSAGE)
    assert [(len(each["text"]), each["is_too_long"]) for each in server.reports] == [(limits.QUERY, True)]


@pytest.mark.parametrize("bound", [{"MOST_TURNS": 2}, {"MOST_BYTES": 2_800}])
def test_the_spool_drops_its_oldest(server, remote, monkeypatch, bound):
    monkeypatch.setattr(spool, *bound.popitem())
    server.status = 503
    for letter in "abcd":
        hook(remote, letter * 1000)
    assert [text[0] for text in waiting(remote)] == ["c", "d"]
    assert "oldest were dropped" in failures.read_log(remote.folder)[-1]


def test_a_long_backlog_keeps_its_order_and_lets_the_brief_through(server, remote, monkeypatch):
    server.status = 503
    hook(remote, "a")
    server.status = 200
    monkeypatch.setattr(delivery, "BACKLOG_SECONDS", -1)
    assert (hook(remote, "b"), hook(remote, "", "SessionStart"), waiting(remote)) == ("", "For ", ["a", "b"])


def test_hooks_that_run_at_once_lose_nothing(server, remote):
    texts = [f"turn {number}" for number in range(16)]
    server.status = 503
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda text: hook(remote, text), texts[:8]))
        spooled, server.status = waiting(remote), 200
        assert list(threads.map(lambda text: hook(remote, text), texts[8:])) == [f"For {text}" for text in texts[8:]]
    arrived = list(dict.fromkeys(server.texts))
    assert (arrived[:8], set(arrived), waiting(remote)) == (spooled, set(texts), [])


def test_a_new_key_takes_over_the_turns_but_another_space_does_not(server, remote):
    server.status = 503
    hook(remote, "a")
    server.status = 200
    assert connect_remote("codex", server.url, "Team_2").connection.remote == remote
    assert "are dropped: 1." in disconnect("codex", dry_run=True).warnings[0]
    assert waiting(remote) == ["a"]
    other = connect_remote("codex", server.url, "Other_1")
    hook(other.connection.remote, "b")
    assert (server.texts, remote.folder.exists(), "are dropped: 1." in other.warnings[-1]) == (["b"], False, True)


def test_nothing_is_recorded_from_a_refusal_until_the_person_connects_again(server, remote):
    server.status = 503
    hook(remote, "before")
    server.status = 401
    hook(remote, "refused")
    hook(remote, "meanwhile")
    server.status = 200
    hook(remote, "the key works again")
    assert (server.texts, waiting(remote)) == ([], ["before"])
    connect_remote("codex", server.url, "")
    hook(remote, "after")
    assert server.texts == ["before", "after"]


def test_a_refusal_by_a_proxy_loses_nothing(server, remote):
    server.status, server.page = 401, b"<h1>Sign in to the network</h1>"
    hook(remote, "a")
    server.status, server.page = 200, None
    hook(remote, "b")
    assert server.texts == ["a", "b"]


def test_each_session_is_told_once_that_the_key_was_refused(server, remote):
    def shown(session, name="UserPromptSubmit"):
        event = json.dumps(
            {"hook_event_name": name, "session_id": session, "prompt": "a", "last_assistant_message": "b"}
        )
        command = [*COMMAND, "hook", "codex", "--url", remote.url, "--key-file", remote.key_file]
        output = subprocess.run(command, input=event, capture_output=True, text=True, check=True).stdout
        return "refused this computer's key" in json.loads(output or "{}").get("systemMessage", "")

    server.status = 401
    assert [shown("s", "Stop"), shown("s"), shown("s"), shown("t", "SessionStart")] == [False, True, False, True]
