import asyncio
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.contrib.sessions.models import Session

from spaces.db import files
from spaces.models import FailedSignIn, Job, PasswordLink
from tests.support import databases
from tests.support.installation import blank, execute, make_newer, result_of
from tests.support.team import team_installation
from xingxi.ops import backups


def test_a_backup_taken_during_writes_restores_to_a_working_copy(installation, tmp_path):
    installation.run("space", "create", "Work")
    installation.run("key", "create")

    async def play(client):
        session = (await result_of(client, "session_create"))["id"]

        def append(number):
            return result_of(
                client, "session_append", sessionId=session, role="user", body=f"tide {number}", clientId=str(number)
            )

        await append(0)
        backup, number = asyncio.create_task(asyncio.to_thread(installation.run, "backup")), 0
        while not backup.done():
            await append(number := number + 1)
        return backup.result()["path"]

    path = installation.agent(play)
    assert installation.run("backup", "verify", path)["spaces"] == ["Work"]
    assert "not empty" in installation.refusal("backup", "restore", path, "--to", installation.folder)
    copy = blank(tmp_path / "copy")
    assert "XINGXI_DATA_DIR" in copy.attempt("backup", "restore", path, "--to", copy.folder).stdout
    assert copy.run("search", "tide 0")["messages"][0]["quote"] == "tide 0"
    assert copy.run("key", "list")["keys"] == []
    assert databases.SERVER or execute(copy.folder / "xingxi.sqlite", "PRAGMA journal_mode") == [("wal",)]


def test_a_damaged_or_newer_backup_is_refused(installation, tmp_path):
    path = Path(installation.run("backup", "create")["path"])
    data = path.read_bytes()
    # Several bytes, since one bit may only point a run of zeros to another.
    (flipped := tmp_path / "flipped.zip").write_bytes(
        data[:900] + bytes(byte ^ 1 for byte in data[900:932]) + data[932:]
    )
    (cut := tmp_path / "cut.zip").write_bytes(data[:-50])
    with zipfile.ZipFile(path) as good, zipfile.ZipFile(swapped := tmp_path / "swapped.zip", "w") as bad:
        bad.writestr("xingxi.sqlite", good.read("xingxi.sqlite"))
        bad.writestr("manifest.json", json.dumps({"format": 1, "sha256": "0"}))
    with backups.unpacked(path) as database:
        make_newer(database)
        backups.pack(database, newer := tmp_path / "newer.zip")
    for file, fault in [(flipped, "damaged"), (cut, "damaged"), (swapped, "damaged"), (newer, "newer")]:
        assert fault in installation.refusal("backup", "restore", file, "--to", tmp_path / "copy")
    assert list((tmp_path / "copy").iterdir()) == []


def test_credentials_travel_only_when_asked_for(installation, tmp_path):
    installation.run("space", "create", "Work")
    installation.run("key", "create")
    database = installation.folder / "xingxi.sqlite"
    columns = "password, is_superuser, username, first_name, last_name, email, is_staff, is_active, date_joined"
    # Enough of them to split a page.
    rows = [f"('hash-of-{n}', false, 'user{n}', '', '', '', false, true, '2026-01-01 00:00:00')" for n in range(200)]
    execute(database, f"INSERT INTO auth_user ({columns}) VALUES {', '.join(rows)}")
    [(key_hash,)] = execute(database, "SELECT key_hash FROM mcpbridge_agentkey")

    with backups.unpacked(Path(installation.run("backup", "create")["path"])) as copy:
        assert not [secret for secret in ("hash-of-", key_hash) if secret.encode() in copy.read_bytes()]
        assert execute(copy, "SELECT count(*) FROM auth_user WHERE password LIKE '!%'") == [(200,)]

    path, copy = installation.run("backup", "create", "--with-credentials")["path"], blank(tmp_path / "copy")
    assert path.endswith("-with-credentials.zip")
    copy.run("backup", "restore", path, "--to", copy.folder)
    for query in ("SELECT key_hash FROM mcpbridge_agentkey", "SELECT username, password FROM auth_user ORDER BY id"):
        assert execute(copy.folder / "xingxi.sqlite", query) == execute(database, query)


def test_sign_ins_never_travel(tmp_path):
    for table in (model._meta.db_table for model in (Session, FailedSignIn, PasswordLink, Job)):
        execute(copy := tmp_path / "copy", f"CREATE TABLE {table} AS SELECT '{table} was here' AS status")
    files.scrub(copy, with_credentials=True)
    assert copy.read_bytes().count(b"was here") == copy.read_bytes().count(b"spaces_job was here") == 1


def steps_after_restoring(path, folder, **env):
    return blank(folder, **env).attempt("backup", "restore", path, "--to", folder).stdout


@pytest.mark.parametrize("options", [[], ["--with-credentials"]])
def test_verify_and_restore_say_what_one_persons_backup_holds(installation, tmp_path, options):
    installation.run("space", "create", "Work")
    installation.run("key", "create")
    began = datetime.now(UTC).replace(microsecond=0)
    path = installation.run("backup", "create", *options)["path"]
    verified = installation.run("backup", "verify", path)
    assert began <= datetime.fromisoformat(verified["createdAt"]) <= datetime.now(UTC)
    assert verified["hasCredentials"] is bool(options)
    steps = steps_after_restoring(path, tmp_path / "copy")
    assert ("in the PostgreSQL database" if databases.SERVER else "in the SQLite file") in steps
    assert ("Revoke again" in steps, "make them again" in steps) == (bool(options), not options)
    assert ("--print-config" in steps, "user " in steps) == (True, False)
    assert "user add NAME --admin" in steps_after_restoring(path, tmp_path / "team", XINGXI_PUBLIC_URL="https://a.test")


@pytest.mark.parametrize("options", [[], ["--with-credentials"]])
def test_restoring_a_teams_backup_warns_of_who_is_back(tmp_path, options):
    server = team_installation(tmp_path / "server")
    for words in (["add", "ann", "--admin"], ["add", "bo"], ["add", "cy"], ["disable", "cy"]):
        server.run("user", *words)
    execute(server.folder / "xingxi.sqlite", "UPDATE auth_user SET password = 'a-hash'")
    steps = steps_after_restoring(server.run("backup", "create", *options)["path"], tmp_path / "copy")
    assert "removed, disabled or erased after the backup is back" in steps
    assert "These accounts are enabled: ann, bo." in steps
    assert steps.index("user disable NAME") < steps.index("Start the server")
    assert ("need no change" in steps, "user link NAME" in steps) == (bool(options), not options)
    assert ("--print-config" in steps, "XINGXI_PUBLIC_URL to" in steps) == (False, True)
