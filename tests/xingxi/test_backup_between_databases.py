"""A backup from either database restores into either."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from spaces.db import files, schema
from spaces.lib.folder import DataFolder
from tests.support import databases
from tests.support.installation import ROOT, URLS, blank, execute
from tests.xingxi.moving.test_space_file import FIRST_FILE
from xingxi.ops import backups

pytestmark = pytest.mark.postgres
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"


def restored(path, folder, *, on_postgres):
    installation = blank(folder, on_postgres=on_postgres)
    installation.run("backup", "restore", path, "--to", folder)
    return installation


def contents(path):
    """Every row in a backup, as SQLite holds it. Only JSON may be spelt in another way."""

    def plain(value):
        is_json = isinstance(value, str) and value.startswith(('{"', '["', "[{"))
        return json.dumps(json.loads(value), sort_keys=True) if is_json else value

    with backups.unpacked(Path(path)) as database:
        tables = {table for (table,) in execute(database, files.TABLES)} - {"django_migrations", "sqlite_sequence"}
        rows = {table: execute(database, f"SELECT * FROM {table}") for table in tables}
    return {table: {tuple(map(plain, row)) for row in each} for table, each in rows.items()}


def test_there_and_back_loses_nothing_and_gives_no_key_twice(tmp_path):
    first = blank(tmp_path / "first", on_postgres=False)
    first.run("space", "import", FIRST_FILE)
    first.run("key", "create")
    execute(first.folder / "xingxi.sqlite", "UPDATE sqlite_sequence SET seq = 9000 WHERE name = 'spaces_passage'")
    out = first.run("backup", "create", "--with-credentials")["path"]

    server = restored(out, tmp_path / "server", on_postgres=True)
    assert [each.name for each in server.folder.iterdir()] == ["database-url"]
    databases.execute(URLS[server.folder], "INSERT INTO server_secret VALUES ('model', 'sk-never')")
    back = server.run("backup", "create", "--with-credentials")["path"]
    assert contents(back) == contents(out)

    last = restored(back, tmp_path / "last", on_postgres=False)
    assert b"sk-never" not in (last.folder / "xingxi.sqlite").read_bytes()
    (note := tmp_path / "note.txt").write_text("A new tide table.")
    found = first.run("search", "ferry")
    for each in (server, last):
        assert each.run("search", "ferry") == found
        each.run("import", note)
        assert execute(each.folder / "xingxi.sqlite", "SELECT max(id) FROM spaces_passage")[0][0] > 9000
        assert each.run("doctor")["ok"]


def test_a_restore_needs_an_empty_database_and_leaves_it_empty_if_it_fails(installation, tmp_path):
    installation.run("space", "create", "Work")
    path = Path(installation.run("backup")["path"])
    assert "database" in installation.refusal("backup", "restore", path, "--to", tmp_path / "new")
    with backups.unpacked(path) as database:
        execute(database, "UPDATE spaces_space SET created_at = 'never'")
        backups.pack(database, spoilt := tmp_path / "spoilt.zip")
    other = blank(tmp_path / "new")
    assert "never" in other.refusal("backup", "restore", spoilt, "--to", other.folder)
    assert databases.execute(URLS[other.folder], TABLES) == list(other.folder.iterdir()) == []

    # Without the variable, the database that the data folder names is not the target.
    installation.env["XINGXI_DATABASE_URL"] = ""
    installation.run("backup", "restore", path, "--to", other.folder)
    assert (other.folder / "xingxi.sqlite").exists()


def test_the_backup_before_an_upgrade_is_of_the_database_as_it_was(tmp_path):
    server = blank(tmp_path / "server")
    older = """if True:
        import django; django.setup()
        from django.core.management import call_command
        call_command("migrate", "spaces", "0015", verbosity=0)
        call_command("migrate", "mcpbridge", "0001", verbosity=0)
    """
    env = server.env | {"DJANGO_SETTINGS_MODULE": "xingxi.settings"}
    subprocess.run([sys.executable, "-c", older], env=env, cwd=ROOT, check=True)
    databases.execute(url := URLS[server.folder], "INSERT INTO spaces_preference (name, value) VALUES ('kept', '{}')")
    before = set(databases.execute(url, schema.APPLIED))
    server.run("space", "list")
    (backup,) = backups.list_backups(DataFolder(server.folder))
    with backups.unpacked(backup.path) as database:
        assert schema.list_applied_migrations(database) == before < set(databases.execute(url, schema.APPLIED))
        assert ("kept",) in execute(database, "SELECT name FROM spaces_preference")


def test_an_sqlite_file_that_postgresql_stands_in_for_is_named(installation, tmp_path):
    copy = restored(installation.run("backup")["path"], tmp_path / "copy", on_postgres=False)
    file = copy.folder / "xingxi.sqlite"
    assert copy.attempt("space", "list").stderr == ""
    copy.env["XINGXI_DATABASE_URL"] = URLS[installation.folder]
    done = copy.attempt("space", "list")
    assert (done.returncode, f"{file} is not being used" in done.stderr) == (0, True)
    assert [each["check"] for each in copy.run("doctor")["findings"] if str(file) in each["problem"]] == ["folder"]
    file.rename(tmp_path / "kept.sqlite")
    assert copy.attempt("space", "list").stderr == ""
