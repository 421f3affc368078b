import json

import pytest

from spaces.db import is_postgres
from tests.support.installation import ROOT, execute


def faults(installation):
    done = installation.attempt("doctor", "--json")
    found = {each["check"]: each["fix"] for each in json.loads(done.stdout)["findings"] if each["level"] == "fault"}
    assert bool(done.returncode) == bool(found)
    return found


def test_each_fault_is_found_and_its_fix_cures_it(installation):
    installation.run("space", "create", "Work")
    installation.run("import", ROOT / "tests/fixtures/notes")
    assert faults(installation) == {}
    execute(installation.folder / "xingxi.sqlite", "DELETE FROM search_term WHERE term = 'gate'")
    (installation.folder / "access-token").chmod(0o644)
    (installation.folder / "secrets.json").write_text("{")
    found = faults(installation)
    assert ("reindex" in found["index"], "chmod 600" in found["permissions"]) == (True, True)
    assert ("model" in found) != is_postgres()  # There, the keys are not in that file.
    installation.run("reindex")
    (installation.folder / "access-token").chmod(0o600)
    (installation.folder / "secrets.json").unlink()
    assert faults(installation) == {}


@pytest.mark.sqlite
def test_a_damaged_database_points_to_the_backups(installation):
    installation.run("space", "create", "Work")
    database = installation.folder / "xingxi.sqlite"
    ((page,),) = execute(database, "SELECT rootpage FROM sqlite_master WHERE name = 'spaces_space'")
    with database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "backup restore" in faults(installation)["integrity"]
