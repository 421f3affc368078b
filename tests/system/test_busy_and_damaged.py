"""The database is held by another writer, or a page of it is damaged."""

import json
import subprocess

import pytest

from tests.benchmarks.rig import wire_to
from tests.support import make
from tests.support.installation import ROOT, Installation, execute

# Python imports this at start. It cuts the wait for the write lock, so that the test need not sit through it.
IMPATIENT = """import os
os.environ["DJANGO_SETTINGS_MODULE"] = "xingxi.settings"
from spaces.db.connections import lock_wait
lock_wait.set(0.2)
"""


def test_a_recall_is_answered_while_the_lock_is_held_and_logged_afterwards(installation):
    installation.run("space", "create", "Work")
    with wire_to(installation) as call:
        number = call("memory_submit", facts=[{"type": "rule", "text": "Mind the gate"}])["knowledgeId"]
        installation.run("review", "accept", "--all")
        with installation.holding_the_lock():
            first, _second = (call("memory_recall", task="gate") for _ in range(2))
        assert first["items"][0]["knowledgeId"] == number
        database = installation.folder / "xingxi.sqlite"
        make.eventually(lambda: execute(database, "SELECT recalled FROM knowledge_usage") == [(2,)])
        assert not call("memory_feedback", knowledgeId=number, feedbackType="used", sessionId=first["sessionId"])[
            "repeated"
        ]


def test_watching_outlives_a_busy_database(installation, tmp_path):
    installation.run("space", "create", "Vault")
    (vault := tmp_path / "vault").mkdir()
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.path.insert(0, {str(ROOT)!r})\n{IMPATIENT}")
    installation.env["PYTHONPATH"] = str(tmp_path)
    with installation.start(
        "import", vault, "--watch", "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as watch:
        try:
            watch.stdout.readline()
            with installation.holding_the_lock():
                (vault / "a.md").write_text("First")
                assert "Trying again" in watch.stderr.readline()
            assert json.loads(watch.stdout.readline())["sources"] == 1
        finally:
            watch.terminate()


def damage(installation, name):
    database = installation.folder / "xingxi.sqlite"
    execute(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    ((page,),) = execute(database, f"SELECT rootpage FROM sqlite_master WHERE name LIKE '{name}' LIMIT 1")
    with database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.fixture
def with_notes(installation):
    installation.run("space", "create", "Work")
    installation.run("import", ROOT / "tests/fixtures/notes")
    return installation


@pytest.mark.sqlite
def test_a_damaged_search_index_is_named_backed_up_and_mended_under_a_running_agent(with_notes, tmp_path):
    damage(with_notes, "search_term")
    with wire_to(with_notes) as call:
        refusal = call.ask("tools/call", name="source_search", arguments={"query": "gate"})
        assert "reindex" in refusal["content"][0]["text"]
        with_notes.run("backup", "restore", with_notes.run("backup")["path"], "--to", tmp_path / "copy")
        assert with_notes.run("reindex")["passages"] > 0
        assert call("source_search", query="gate")["passages"]
    copy = Installation(tmp_path / "copy")
    assert copy.run("search", "gate")["passages"]
    assert (with_notes.run("doctor")["ok"], copy.run("doctor")["ok"]) == (True, True)


@pytest.mark.parametrize("name", ["spaces_passage", "spaces_reco_space%"])
@pytest.mark.sqlite
def test_reindex_mends_the_passages_and_sqls_own_indexes_too(with_notes, name):
    damage(with_notes, name)
    with_notes.run("reindex")
    assert (bool(with_notes.run("search", "gate")["passages"]), with_notes.run("doctor")["ok"]) == (True, True)


@pytest.mark.sqlite
def test_damage_to_the_text_itself_is_refused_and_nothing_is_changed(with_notes):
    damage(with_notes, "spaces_version")
    before = (with_notes.folder / "xingxi.sqlite").read_bytes()
    assert all("restore a backup" in with_notes.refusal(command) for command in ("reindex", "backup"))
    assert (with_notes.folder / "xingxi.sqlite").read_bytes() == before
