"""The work of importing notes does not grow faster than the notes do."""

import os

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from knowledge.sources import document_batches, documents
from knowledge.sources.documents import Document
from spaces.db import is_postgres
from spaces.models import Event
from spaces.services import create_space
from tests.support import make
from tests.xingxi.importing.helpers import import_files
from tests.xingxi.importing.test_file_identity import write
from tests.xingxi.importing.test_sync import counts, sync
from xingxi.importing.documents.stamps import drop_unchanged
from xingxi.importing.inputs.files import walk_files


def make_vault(folder, count):
    write(folder, {f"{number}.md": f"Tide {number} of {folder.name}".encode() for number in range(count)})
    return folder


def touch(vault):
    for file in vault.iterdir():
        os.utime(file, (1, 1))


def count_statements(work):
    with CaptureQueriesContext(connection) as captured:
        work()
    return len(captured)


def count_steps(work):
    """Return the most steps that SQLite takes for any one of the statements that are run more than once."""
    steps = {}

    def record(execute, sql, *arguments):
        runs = steps.setdefault(sql, [])
        runs.append(0)

        def step():
            runs[-1] += 1

        connection.connection.set_progress_handler(step, 1)
        return execute(sql, *arguments)

    with connection.execute_wrapper(record):
        work()
    connection.connection.set_progress_handler(None, 1)
    return max(max(runs) for sql, runs in steps.items() if len(runs) > 1 and sql.startswith("SELECT"))


@pytest.mark.parametrize("dry_run", [False, True])
def test_more_new_notes_take_no_more_statements(db, tmp_path, dry_run):
    def measure(count):
        space = create_space(f"Of {count}")
        vault = make_vault(tmp_path / str(count), count)
        return count_statements(lambda: sync(space, vault, dry_run=dry_run))

    # Eighty fill a term's first block, which on PostgreSQL takes a statement of its own.
    assert measure(80) == measure(3) + (is_postgres() and not dry_run)


@pytest.mark.parametrize("change", [lambda _vault: None, touch], ids=["unchanged", "touched"])
def test_more_unchanged_notes_take_no_more_statements(db, tmp_path, change):
    def measure(count):
        space = create_space(f"Of {count}")
        vault = make_vault(tmp_path / str(count), count)
        sync(space, vault)
        change(vault)
        statements = count_statements(lambda: sync(space, vault))
        assert drop_unchanged(space, list(walk_files([vault]))) == []
        return statements

    assert measure(80) == measure(3)


@pytest.mark.sqlite  # It counts the steps of SQLite's virtual machine.
def test_an_edit_a_rename_and_a_copy_cost_no_more_among_more_notes(db, tmp_path):
    def measure(count):
        space = create_space(f"Of {count}")
        vault = make_vault(tmp_path / str(count), count)
        sync(space, vault)
        for number in (0, 1):
            (vault / f"{number}.md").write_text("Ebb")
            (vault / f"{number + 2}.md").rename(vault / f"moved {number}.md")
            write(vault, {f"copies/{number + 4}.md": (vault / f"{number + 4}.md").read_bytes()})
        return count_steps(lambda: sync(space, vault))

    few = measure(8)
    assert measure(150) < 1.5 * few


def test_a_batch_gives_each_note_its_event_and_its_place_in_search(space, tmp_path):
    sync(space, make_vault(tmp_path / "vault", 3))
    assert make.passages(space, "tide 2")[0] == "Tide 2 of vault"
    assert list(space.events.values_list("action", "actor_kind")) == [(Event.Action.ADDED, "import")] * 3


def test_a_note_that_cannot_be_stored_does_not_stop_its_batch(space):
    report = import_files(space, {"a.md": b"Ebb", "b\0.md": b"Flood", "c.md": b"Slack"})
    assert (report.sources, [skip["path"] for skip in report.skipped]) == (2, ["b\0.md"])


def test_a_note_that_another_process_saves_first_is_saved_once(space, monkeypatch):
    classify = document_batches.classify

    def classify_and_lose_the_race(*arguments):
        states = classify(*arguments)
        documents.save(space, Document("b.md", "b", "Flood"))
        return states

    monkeypatch.setattr(document_batches, "classify", classify_and_lose_the_race)
    report = import_files(space, {"a.md": b"Ebb", "b.md": b"Flood"})
    assert (counts(report), report.unchanged, space.sources.count()) == ({"sources": 1}, 1, 2)
