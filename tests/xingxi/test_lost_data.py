"""A data folder whose database is gone is never taken for a new one."""

import json
import shutil
from pathlib import Path

import pytest

from spaces.db import files
from tests.mcpbridge.test_hooks import run_hook
from tests.support import databases
from tests.support.installation import blank

PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "The ferry leaves at nine."}


def without_tables(database):
    """What is left of a database that had all its data in the log, once the log is lost."""
    for file in database.parent.glob("xingxi.sqlite*"):
        file.unlink()
    files.create(database)


LOSSES = {
    "moved": lambda database: database.rename(database.parent.parent / "elsewhere"),
    "emptied": lambda database: database.write_bytes(b""),
    "zeroed": lambda database: database.write_bytes(bytes(8192)),
    "without its log": without_tables,
}


@pytest.mark.sqlite
@pytest.mark.parametrize("lose", LOSSES.values(), ids=LOSSES)
def test_a_lost_database_stops_a_command_and_the_doctor_which_name_the_newest_backup(installation, lose):
    installation.run("backup")
    newest = installation.run("backup")["path"]
    lose(installation.folder / "xingxi.sqlite")

    assert f"backup restore {newest} --to" in installation.refusal("space", "list")
    doctor = installation.attempt("doctor", "--json")
    assert (doctor.returncode, newest in json.loads(doctor.stdout)["findings"][0]["fix"]) == (1, True)


@pytest.mark.sqlite
def test_every_door_stops_until_the_database_is_back(installation, tmp_path):
    installation.run("space", "create", "Work")
    backup = Path(installation.run("backup")["path"])
    database = installation.folder / "xingxi.sqlite"
    database.rename(tmp_path / "elsewhere")

    for words in (["serve", "--no-browser"], ["mcp"], ["backup"]):
        assert f"{database} is missing. The newest backup is {backup.name}." in installation.refusal(*words)
    assert backup.name in run_hook(installation, "claude-code", PROMPT)["systemMessage"]
    assert backup.name in (installation.folder / "hook-errors.log").read_text()
    assert not database.exists()

    installation.run("backup", "restore", backup, "--to", tmp_path / "restored")
    (tmp_path / "elsewhere").rename(database)
    assert installation.run("space", "list")["spaces"][0]["name"] == "Work"


@pytest.mark.sqlite
def test_with_no_backup_it_stops_too_and_moving_the_folder_starts_afresh(installation, tmp_path):
    installation.run("space", "create", "Work")
    (installation.folder / "xingxi.sqlite").unlink()

    refusal = installation.refusal("space", "list")
    assert "There is no backup" in refusal
    assert f"To start afresh instead, move the whole folder {installation.folder} away." in refusal

    shutil.move(installation.folder, tmp_path / "old")
    assert installation.run("space", "list")["spaces"] == []


@pytest.mark.sqlite
@pytest.mark.parametrize("left", [b"", b"\n"])
def test_the_log_of_an_emptied_database_is_kept(installation, left):
    installation.folder.mkdir()
    (installation.folder / "xingxi.sqlite").write_bytes(left)
    (log := installation.folder / "xingxi.sqlite-wal").write_bytes(b"All the data")
    assert "is empty" in installation.refusal("space", "list")
    assert log.read_bytes() == b"All the data"


@pytest.mark.sqlite
def test_a_first_start_that_fails_is_no_loss(first_start, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['xingxi.samples'] = None")
    first_start.env["PYTHONPATH"] = str(tmp_path)
    assert first_start.attempt("space", "list").returncode
    del first_start.env["PYTHONPATH"]
    assert len(first_start.run("space", "list")["spaces"]) == 2


@pytest.mark.postgres
def test_an_emptied_postgresql_database_stops_a_command(tmp_path):
    installation = blank(tmp_path / "data")
    installation.run("space", "create", "Work")
    databases.execute(installation.env["XINGXI_DATABASE_URL"], "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    assert "Your data is not there" in installation.refusal("space", "list")
