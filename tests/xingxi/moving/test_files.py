"""Which files `space import` takes, and that a space arrives whole, and once."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from spaces.lib.errors import AppError
from spaces.models import Record, Space
from spaces.services import create_space, purge_deleted_spaces
from tests.support import make
from tests.xingxi.importing.helpers import import_files
from xingxi.ops.backups import checksum
from xingxi.transfer import formats, writing
from xingxi.transfer.importer import import_spaces


def bring(path, **options):
    return import_spaces(formats.read(path), **options)


def test_the_command_takes_a_backup_folder_and_names_our_own_files(installation, file):
    file.entry("Ferry at nine", kind="omen")
    manifest = {"format": "xingxi-backup", "sha256": checksum(file.save())}
    file.path.with_name("manifest.json").write_text(json.dumps(manifest))
    result = installation.run("space", "import", file.path.parent, "--name", "Moved")
    assert (result["id"], result["name"], result["spaces"][0]["memories"]) == (file.space, "Moved", 1)
    assert "omen" in result["spaces"][0]["notes"][0]["reason"]
    assert "is here already" in installation.attempt("space", "import", file.path).stdout
    assert "backup restore" in installation.refusal("space", "import", installation.run("backup")["path"])
    assert "XINGXI_DATA_DIR" in installation.refusal("space", "import", installation.folder)


def test_a_wal_is_read_and_the_folder_is_left_as_it_was(db, file, tmp_path):
    file.entry("Only in the log")
    with closing(sqlite3.connect(file.path)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        file.fill(database)
        folder = shutil.copytree(file.path.parent, tmp_path / "stick", ignore=shutil.ignore_patterns("*-shm"))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    folder.chmod(0o500)
    (arrival,) = bring(folder)
    folder.chmod(0o700)
    assert make.recalled(arrival.space, "log") == ["Only in the log"]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before and len(before) == 2


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (Path.unlink, "no file"),
        (lambda path: path.write_text("Notes"), "not the original"),
        (lambda path: path.write_bytes(b""), "not the original"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "cannot be read"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"entries", b"entrees")), "no table “entries”"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"persona", b"persons")), "no column “persona”"),
        (
            lambda path: path.with_name("manifest.json").write_text('{"format":"xingxi-backup","sha256":"0"}'),
            "checksum",
        ),
    ],
)
def test_other_files_are_refused(file, spoil, message):
    spoil(file.save())
    with pytest.raises(AppError, match=message):
        formats.read(file.path)


def test_several_spaces_and_taken_names(db, file):
    create_space("harbour")
    second = file.add_space("Harbour")
    with pytest.raises(AppError, match="--space"):
        bring(file.save(), name="One")
    with pytest.raises(AppError, match="already a space named"):
        bring(file.path, only=second, name="HARBOUR")
    assert [each.space.name for each in bring(file.path, only=second)] == ["Harbour (2)"]
    assert [(each.space.name, each.is_new) for each in bring(file.path)] == [
        ("Harbour (3)", True),
        ("Harbour (2)", False),
    ]


def test_a_second_import_changes_nothing_unless_it_is_named_as_a_copy(db, file):
    entry = file.entry("Ferry at nine")
    bring(file.save())
    assert not bring(file.path)[0].is_new and Record.objects.count() == 2
    (copy,) = bring(file.path, name="Copy")
    assert make.recalled(copy.space, "ferry") == ["Ferry at nine"]
    assert Record.objects.get(uuid=entry).space.name == "Harbour"


@pytest.mark.parametrize("stop", [KeyboardInterrupt, OSError])
def test_a_space_that_is_cut_off_is_never_seen_and_can_be_imported_again(db, file, monkeypatch, stop):
    def cut_off(_build, _changes):
        purge_deleted_spaces()  # as a server does that starts meanwhile
        assert Record.objects.count() == 2 and not Space.objects.exists()
        raise stop

    entry = file.entry("Ferry at nine")
    with monkeypatch.context() as patch, pytest.raises(stop):
        patch.setattr(writing, "write_changes", cut_off)
        bring(file.save())
    assert not Space.objects.exists()
    (arrival,) = bring(file.path)
    assert (make.id_of(arrival.space.memories.get()), arrival.notes, Record.objects.count()) == (entry, [], 2)


def test_import_says_which_command_takes_a_database(space, file):
    (skipped,) = import_files(space, {"xingxi.sqlite": file.save().read_bytes()}).skipped
    assert "space import" in skipped["reason"]
