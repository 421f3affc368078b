"""SQLite's file holds all the data after an exit, and none of SQLite's files holds what was deleted."""

import json
import shutil
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing
from unittest import mock

import httpx
import pytest
from django.db import connection

from chat import sessions
from knowledge import sources
from knowledge.memories import deletion
from spaces import services
from spaces.db.sqlite import erasure
from spaces.lib.folder import data_folder
from spaces.transactions import without_erasure
from tests.mcpbridge.test_hooks import run_hook
from tests.support import make
from tests.support.installation import execute

pytestmark = pytest.mark.sqlite
committing = pytest.mark.django_db(transaction=True)
SECRET = "The zqxcode is 蘅芜."


def texts_in_a_copy(installation, tmp_path):
    copy = shutil.copy(installation.folder / "xingxi.sqlite", tmp_path / "copy.sqlite")
    return [body for (body,) in execute(copy, "SELECT body FROM spaces_version")]


def files_with_the_secret(folder):
    """Read by another process, since closing a file gives up every lock that this one has on it."""
    search = ["grep", "-l", "-e", "zqxcode", "-e", "蘅", *folder.glob("xingxi.sqlite*")]
    return subprocess.run(search, capture_output=True, text=True).stdout.split()


def browser(server, space):
    headers = {"Authorization": f"Bearer {server.sign_in_link.partition('=')[2]}"}
    return httpx.Client(base_url=f"{server.url}/s/{space}/", headers=headers, trust_env=False, timeout=60)


def test_a_copy_of_the_file_is_whole_after_a_command_a_hook_and_a_watch(installation, tmp_path):
    installation.run("space", "create", "Work")
    (note := tmp_path / "note.md").write_text("By command")
    installation.run("import", note)
    assert texts_in_a_copy(installation, tmp_path) == ["By command"]

    run_hook(installation, "claude-code", {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Hook"})
    assert "Hook" in texts_in_a_copy(installation, tmp_path)

    note.write_text("By watch")
    with installation.start("import", note, "--watch", "--json", stdout=subprocess.PIPE) as watch:
        assert json.loads(watch.stdout.readline())["replaced"] == 1
        watch.terminate()
    assert "By watch" in texts_in_a_copy(installation, tmp_path)


def test_a_copy_of_the_file_is_whole_after_an_mcp_server(installation, tmp_path):
    installation.run("space", "create", "Work")
    installation.call("remember", title="Tides", body="By agent", kind="concept", quote="By agent")
    assert "By agent" in texts_in_a_copy(installation, tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_copy_of_the_file_is_whole_after_the_server(installation, tmp_path, number):
    space = installation.run("space", "create", "Work")["id"]
    with installation.serve() as server, browser(server, space) as web:
        web.post("sources/", data={"body": "By page"})
        server.process.send_signal(number)
        server.process.wait(10)
    assert texts_in_a_copy(installation, tmp_path) == ["By page"]


def test_deleted_words_are_in_no_file_while_the_server_runs(installation):
    space = installation.run("space", "create", "Work")["id"]
    with installation.serve() as server, browser(server, space) as web:
        source = web.post("sources/", data={"body": SECRET}).headers["Location"].split("/")[-2]
        assert files_with_the_secret(installation.folder)
        assert web.post(f"sources/{source}/delete/").is_redirect
        assert files_with_the_secret(installation.folder) == []


def delete_conversation(space):
    sessions.delete_session(make.said(space, SECRET).session)


def delete_empty_conversation(space):
    sessions.delete_session(sessions.create_session(space, title=SECRET))


def delete_memory(space):
    deletion.delete_memory(make.memory(space, "Doors have codes.", title=SECRET))


def delete_source(space):
    sources.delete_source(make.source(space, SECRET))


def delete_space(space):
    make.source(space, SECRET)
    services.delete_space(space, space.name)


@committing
@pytest.mark.parametrize(
    "delete", [delete_conversation, delete_empty_conversation, delete_memory, delete_source, delete_space]
)
def test_no_deletion_leaves_words_even_in_free_space(space, delete):
    connection.cursor().execute("PRAGMA secure_delete = OFF")  # As earlier releases wrote, with some builds of SQLite.
    delete(space)
    assert files_with_the_secret(data_folder().path) == []


@committing
def test_a_deletion_waits_for_a_reader_of_the_old_pages(space):
    source = make.source(space, SECRET)
    with closing(sqlite3.connect(data_folder().database, check_same_thread=False)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM spaces_version")
        threading.Timer(1, reader.rollback).start()
        sources.delete_source(source)
        assert files_with_the_secret(data_folder().path) == []


@committing
def test_a_worker_finishes_an_erasure_that_was_cut_off(space):
    connection.cursor().execute("PRAGMA secure_delete = OFF")
    with mock.patch.object(erasure, "erase"):
        delete_source(space)
    assert files_with_the_secret(data_folder().path)
    erasure.catch_up()
    assert files_with_the_secret(data_folder().path) == []


@committing
def test_a_long_conversation_is_erased_once(space):
    session = sessions.create_session(space)
    for _ in range(4):
        make.said(space, "Tides turn. " * 1_500, session=session)
    with mock.patch.object(erasure, "erase") as erase:
        sessions.delete_session(session)
    assert erase.call_count == 1


@committing
def test_a_deletion_of_words_that_stay_elsewhere_does_not_rewrite_the_file(space):
    with mock.patch.object(erasure, "mark_due") as mark_due, without_erasure():
        delete_memory(space)
    mark_due.assert_not_called()


@committing
def test_a_large_file_is_blanked_at_once_and_rewritten_in_a_lull(space, monkeypatch):
    monkeypatch.setattr(erasure, "LARGE_BYTES", 0)
    connection.cursor().execute("PRAGMA secure_delete = ON")
    delete_source(space)
    erasure.catch_up()
    assert (files_with_the_secret(data_folder().path), erasure._is_due()) == ([], True)
    monkeypatch.setattr(erasure, "LULL_SECONDS", -1)
    erasure.catch_up()
    assert not erasure._is_due()
