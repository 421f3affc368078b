import errno
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from spaces import jobs
from spaces.db.schema import NewerError
from spaces.jobs import runner, worker
from spaces.lib.errors import AppError
from spaces.models import Job
from tests.support import make

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def run(space, monkeypatch):
    monkeypatch.setattr(runner, "RENEW_SECONDS", 0.02)
    return jobs.claim(jobs.create(space, Job.Kind.IMPORT))


def test_a_lease_is_renewed_while_the_handler_is_silent_and_runs_out_after(space, run):
    def expire():
        Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))

    with run.holding_lease():
        expire()
        make.eventually(Job.objects.filter(lease_until__gt=timezone.now()).exists)
        assert jobs.current(space).get().status == "running"
    make.eventually(lambda: (expire(), jobs.current(space).get().status)[1] == "failed")
    with pytest.raises(runner.JobLostError):
        run.save(done=1)


@pytest.mark.sqlite
def test_a_renewal_that_fails_is_logged(run, monkeypatch, caplog):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.02)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        with run.holding_lease():
            make.eventually(lambda: "database is locked" in caplog.text)


def test_a_worker_logs_each_failure_and_goes_on_until_the_data_is_newer(monkeypatch, caplog):
    monkeypatch.setattr(worker, "PAUSE_AFTER_ERROR_SECONDS", 0)
    errors = [AppError("refused"), KeyError("bug"), NewerError("upgraded")]

    def task():
        raise errors.pop(0)

    worker.repeat("test", task, 0)
    assert [record.getMessage().split()[-1] for record in caplog.records] == ["refused", "'bug'", "upgraded"]


def test_a_job_that_fills_the_disk_says_so():
    assert "free disk space" in runner.explain_failure(OSError(errno.ENOSPC, "No space left on device"))
