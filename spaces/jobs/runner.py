"""Runs a job. A runner claims it with a conditional UPDATE, and holds it by renewing a lease."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from spaces import people
from spaces.accounts import roles
from spaces.db import connections
from spaces.db.faults import is_storage_fault, storage_error
from spaces.jobs.queue import fail_interrupted
from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.models import Job, Role
from spaces.transactions import SpaceDeletedError, write_transaction, writes

logger = logging.getLogger(__name__)

# Longer than a runner can wait for the write lock.
LEASE = timedelta(seconds=30)
RENEW_SECONDS = 5
CHECK_SECONDS = 0.25


class JobLostError(Exception):
    """The job was cancelled, deleted or given up on while it ran."""


class Run:
    """One attempt at a job, as its handler sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.checked = time.monotonic()

    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as it is this attempt's."""
        return Job.objects.filter(pk=self.job.pk, status=Job.Status.RUNNING, attempt=self.job.attempt)

    @contextmanager
    def commit(self, **fields: Any) -> Iterator[None]:
        """Open a write transaction that renews the lease and sets fields of the job, or raise JobLostError."""
        with connections.borrow(), write_transaction(self.job):
            if self.job.kind != Job.Kind.IMPORT:  # Its starter may have become a reader since.
                roles.require(self.job, Role.CONTRIBUTOR)
            if not self.row().update(lease_until=timezone.now() + LEASE, **fields):
                raise JobLostError
            yield

    def save(self, **fields: Any) -> None:
        with self.commit(**fields):
            for name, value in fields.items():
                setattr(self.job, name, value)

    @acting.unrestricted()
    def try_to_save(self, **fields: Any) -> None:
        """Save from outside the handler, where a failure can only be logged. The lease then runs out."""
        connections.release()  # The handler's may be what failed.
        try:
            self.save(**fields)
        except (JobLostError, SpaceDeletedError):
            pass
        except (AppError, DatabaseError) as error:
            logger.error("Could not update a running %s job: %s", self.job.kind, error)

    def tick(self) -> None:
        """Raise JobLostError if the work should stop. It is cheap enough to call often."""
        if time.monotonic() - self.checked > CHECK_SECONDS:
            self.checked = time.monotonic()
            with connections.borrow():
                if not self.row().exists():
                    raise JobLostError

    @contextmanager
    def holding_lease(self) -> Iterator[None]:
        """Renew the lease from a thread, since a handler may spend minutes in one call to a parser."""
        finished = threading.Event()

        def renew() -> None:
            while not finished.wait(RENEW_SECONDS):
                self.try_to_save()
            connection.close()

        threading.Thread(target=renew, name="job-lease", daemon=True).start()
        try:
            yield
        finally:
            finished.set()


Handler = Callable[[Run], None]

# The attempts that this process's threads are making.
running: set[Run] = set()


@writes
def claim(job: Job) -> Run | None:
    waiting = Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED, attempt=job.attempt)
    if not waiting.update(status=Job.Status.RUNNING, attempt=job.attempt + 1, lease_until=timezone.now() + LEASE):
        return None
    job.refresh_from_db()
    return Run(job)


def execute(run: Run, handler: Handler) -> None:
    with translation.override(run.job.language), run.holding_lease():
        try:
            with acting.acting_as(people.with_id(run.job.started_by_id)):
                handler(run)
        except JobLostError:
            pass
        except Exception as error:
            run.try_to_save(status=Job.Status.FAILED, error=explain_failure(error))
        else:
            run.try_to_save(status=Job.Status.DONE, done=run.job.total)


def explain_failure(error: Exception) -> str:
    """What to tell the user of a job's failure. A fault of the program or the disk is also logged."""
    if isinstance(error, AppError):
        return str(error)
    logger.error("A job failed", exc_info=error)
    if isinstance(error, DatabaseError) or is_storage_fault(error):
        return str(storage_error(error))
    return _("Something went wrong in Xingxi. Its terminal has the details.")


def execute_in_thread(run: Run, handler: Handler) -> threading.Thread:
    def work() -> None:
        try:
            execute(run, handler)
        finally:
            running.discard(run)
            connection.close()

    running.add(run)
    thread = threading.Thread(target=work, name=f"job-{run.job.kind}", daemon=True)
    thread.start()
    return thread


def interrupt_all() -> None:
    for run in running.copy():
        fail_interrupted(run.row())
