import socket
import stat

import pytest

from spaces.db import schema
from tests.support.installation import execute, make_newer


@pytest.mark.parametrize(("language", "name"), [("en_GB.UTF-8", "Sample: Tide app"), ("zh_CN.UTF-8", "示例：潮汐应用")])
def test_the_first_start_makes_private_files_and_samples_in_the_machines_language(first_start, language, name):
    installation = first_start
    installation.env["LC_ALL"] = language
    spaces = installation.run("space", "list")["spaces"]
    assert (spaces[0]["name"], [space["kind"] for space in spaces]) == (name, ["work", "companion"])
    assert stat.S_IMODE(installation.folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((installation.folder / "access-token").stat().st_mode) == 0o600


@pytest.mark.parametrize("fault", ["not a Xingxi", "cannot be read", "newer release"])
@pytest.mark.sqlite
def test_a_database_that_cannot_be_used_is_refused_and_left_untouched(installation, fault):
    installation.folder.mkdir()
    path = installation.folder / "xingxi.sqlite"
    if fault == "not a Xingxi":
        execute(path, "CREATE TABLE theirs (x)")
    elif fault == "cannot be read":
        path.write_text("Some other file. " * 50)
    else:
        installation.run("space", "list")
        make_newer(path)
    before = path.read_bytes()
    assert fault in installation.refusal("space", "list")
    assert path.read_bytes() == before


@pytest.mark.parametrize("words", [["serve", "--no-browser"], ["space", "list"], ["mcp"], ["doctor"]])
@pytest.mark.sqlite
def test_an_sqlite_that_is_too_old_gets_one_line(installation, tmp_path, words):
    old = "import sqlite3; sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.34.1', (3, 34, 1)"
    (tmp_path / "sitecustomize.py").write_text(old)
    installation.env["PYTHONPATH"] = str(tmp_path)
    assert "needs SQLite 3.35 or later, and this Python has 3.34.1" in installation.refusal(*words)
    assert not (installation.folder / "xingxi.sqlite").exists()


def test_an_unwritable_folder_gets_one_line(installation):
    installation.folder.write_text("A file is in the way.")
    assert "Cannot write" in installation.refusal("space", "list")


def test_a_busy_port_gets_one_line(installation):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert "in use" in installation.refusal("serve", "--no-browser", "--port", listener.getsockname()[1])


@pytest.mark.parametrize("words", [["space"], ["space", "create", "x", "--kind", "y"], ["nonsense"], ["search", "x"]])
def test_a_wrong_command_gets_one_line(installation, words):
    assert "Traceback" not in installation.refusal(*words)


@pytest.mark.parametrize(("app", "is_newer"), [("auth", False), ("sessions", False), ("accounts", True)])
def test_only_an_unknown_migration_of_ours_makes_the_data_newer(app, is_newer):
    assert schema.is_newer({*schema.list_known_migrations(), (app, "9999_later")}) == is_newer
