"""What a laptop's hook sends, and what it keeps for later."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from mcpbridge.connect.services import connect_remote, disconnect
from mcpbridge.hooks.client import failures, spool, standalone, team
from mcpbridge.hooks.client.spool import Spool
from spaces.lib import limits
from spaces.lib.errors import AppError
from tests.mcpbridge.connect.disk import tree
from tests.support.installation import COMMAND


@pytest.fixture
def remote(server):
    return connect_remote("codex", server.url, "Team_1").connection.remote


def hook_output(remote, text, name="UserPromptSubmit", *, captures=True):
    event = {"hook_event_name": name, "session_id": "s", "cwd": "/home/ada/shop"}
    event |= {"prompt": text, "last_assistant_message": text}
    arguments = ["codex", "--url", remote.url, "--key-file", str(remote.key_file), *["--no-capture"] * (not captures)]
    invocation = {"arguments": arguments, "event": json.dumps(event), "id": uuid4().hex, "at": time.time()}
    return json.loads(standalone.respond(invocation, "", "") or "{}")


def hook(*arguments, **options):
    """The context, or None if there is none."""
    return hook_output(*arguments, **options).get("hookSpecificOutput", {}).get("additionalContext")


def waiting(remote):
    return [turn.read()[0].text for turn in Spool(remote.folder).list_waiting()]


@pytest.mark.parametrize("status", [302, 400, 404, 429, 500, 502, 503])
def test_turns_wait_while_the_server_refuses_everything(server, remote, status):
    server.status = status
    assert [hook(remote, text) for text in "abcd"] == [None] * 4
    server.status = 200
    assert hook(remote, "e") == "For e"
    assert (server.texts, waiting(remote), set(server.paths)) == (list("abcde"), [], {"/hooks"})
    assert [report["is_late"] for report in server.reports] == [True] * 4 + [False]


def test_a_server_that_hangs_is_given_up_on(server, remote, monkeypatch):
    monkeypatch.setattr(team, "ANSWER_SECONDS", 0.05)
    server.is_answering.clear()
    assert (hook(remote, "a"), waiting(remote)) == (None, ["a"])


@pytest.mark.parametrize(("status", "held"), [(400, 1), (413, 1), (403, 2), (500, 2)])
def test_a_turn_that_alone_is_refused_is_set_aside(server, remote, status, held):
    server.refusals["bad"] = status
    assert [hook(remote, text) for text in ("bad", "a", "b")].count(None) == held
    assert (server.texts, [file.suffix for file in Spool(remote.folder).folder.iterdir()]) == (["a", "b"], [".damaged"])
    assert "could not be stored: 1." in failures.read_log(remote.folder)[-1]


def test_a_damaged_turn_is_set_aside_and_the_person_is_told_once(server, remote):
    server.status = 503
    hook(remote, "a")
    hook(remote, "b")
    Spool(remote.folder).list_waiting()[0].file.write_bytes(b"{\xff")
    server.status = 200
    notices = [hook_output(remote, text).get("systemMessage", "") for text in "cd"]
    assert (server.texts, "could not be stored: 1." in notices[0], notices[1]) == (["b", "c", "d"], True, "")


def test_a_turn_that_an_earlier_release_spooled_is_sent(server, remote):
    earlier = {"host": "Codex", "kind": "prompt", "identity": "Codex s", "repository": "shop", "text": "old"}
    earlier |= {"captures": True, "takes_context": True, "is_too_long": False, "id": "1", "is_late": False}
    (folder := remote.folder / "spool").mkdir()
    (folder / f"{1:020}-1.json").write_text(json.dumps(earlier | {"at": "2026-01-01T00:00:00+00:00"}))
    assert (hook(remote, "new"), server.texts) == ("For new", ["old", "new"])


def test_nothing_secret_is_spooled_or_sent(server, remote, home):
    server.status = 503
    hook(remote, "Use password=Gecko-4417-zz <private>quokka</private> here")
    hook(remote, "<private>numbat</private>")
    hook(remote, "So it is numbat.", "Stop")
    hook(remote, "Go on")
    hook(remote, "Done.", "Stop")
    spooled = str(tree(home))
    assert {turn.file.stat().st_mode & 0o777 for turn in Spool(remote.folder).list_waiting()} == {0o600}
    server.status = 200
    hook(remote, "", "SessionStart")
    assert server.texts[1:] == ["", "", "Go on", "Done.", ""]
    assert [word for word in ("Gecko", "quokka", "numbat", "/home/ada") if word in f"{spooled}{server.reports}"] == []


def test_without_capture_nothing_is_spooled_and_no_answer_is_sent(server, remote):
    assert (hook(remote, "a", captures=False), hook(remote, "b", "Stop", captures=False)) == ("For a", None)
    server.status = 503
    hook(remote, "c", captures=False)
    assert (server.texts, waiting(remote)) == (["a"], [])


def test_a_turn_too_long_to_store_is_not_sent_whole(server, remote):
    hook(remote, "word " * limits.MESSAGE)
    assert [(len(each["text"]), each["is_too_long"]) for each in server.reports] == [(limits.QUERY, True)]


def test_the_spool_warns_well_before_its_limit_and_drops_nothing_that_it_holds(server, remote, monkeypatch):
    monkeypatch.setattr(spool, "MANY_TURNS", 2)
    monkeypatch.setattr(spool, "MOST_TURNS", 4)
    server.status = 503
    notices = [hook_output(remote, letter).get("systemMessage", "") for letter in "abcde"]
    assert [bool(notice) for notice in notices] == [False, True, False, False, True]
    assert ("2 turns wait" in notices[1], "no more are kept" in notices[4]) == (True, True)
    assert waiting(remote) == list("abcd")


def test_a_session_whose_start_went_unanswered_asks_for_the_brief_once(server, remote):
    server.status = 503
    hook(remote, "", "SessionStart")
    server.status = 200
    hook(remote, "a")
    hook(remote, "b")
    assert [report["is_owed_brief"] for report in server.reports] == [True, False]


def test_a_long_backlog_keeps_its_order_and_lets_the_brief_through(server, remote, monkeypatch):
    server.status = 503
    hook(remote, "a")
    server.status = 200
    monkeypatch.setattr(team, "BACKLOG_SECONDS", -1)
    assert (hook(remote, "b"), hook(remote, "", "SessionStart"), waiting(remote)) == (None, "For ", ["a", "b"])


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
    with pytest.raises(AppError, match="Turns still wait"):
        connect_remote("codex", server.url, "Other_1")
    assert waiting(remote) == ["a"]
    disconnect("codex")
    hook(connect_remote("codex", server.url, "Other_1").connection.remote, "b")
    assert (server.texts, remote.folder.exists()) == (["b"], False)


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
