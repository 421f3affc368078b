import os
import shutil
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from spaces.lib.folder import data_folder
from tests.support import make
from xingxi.ops import backups, daily_backups, doctor

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.sqlite]


@pytest.fixture
def folder():
    yield data_folder()
    shutil.rmtree(data_folder().backups, ignore_errors=True)
    (data_folder().path / "daily-backup.json").unlink(missing_ok=True)


def count_on(day, folder):
    """Run the worker's task on a later day, and count the daily backups then."""
    known = set(folder.find_backups())
    with time_machine.travel(timezone.now() + timedelta(days=day)):
        daily_backups.take_if_due(folder)
        for path in set(folder.find_backups()) - known:
            os.utime(path, (timezone.now().timestamp(),) * 2)
    return len(daily_backups.list_daily(folder))


def test_one_is_taken_on_each_day_that_the_data_changed_and_kept_for_a_week(space, folder):
    own = backups.create(folder)
    assert count_on(0, folder) == 1
    make.source(space, "Ebb")
    assert [count_on(day, folder) for day in (0, 1, 2, 6)] == [1, 2, 2, 2]
    assert [count_on(day, folder) for day in (7.5, 400)] == [1, 1]
    assert (own.exists(), backups.verify(daily_backups.list_daily(folder)[0].path).spaces) == (True, ["Ours"])


def test_one_that_fails_its_check_is_not_kept_and_is_reported(space, owner, folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(backups, "pack", lambda _database, path: path.write_bytes(b"half"))
        assert count_on(0, folder) == 0
    assert "last daily backup failed" in owner.get(make.url("server", space)).text
    assert "last daily backup failed" in next(doctor.CHECKS["backups"](folder)).problem
    assert (count_on(1, folder), list(doctor.CHECKS["backups"](folder))) == (1, [])
