"""Background threads that repeat a task, and how a process that has them stops."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from spaces.db import connections, schema
from spaces.db.faults import is_storage_fault
from spaces.db.sqlite import wal
from spaces.jobs import queue, runner
from spaces.lib import acting
from spaces.lib.errors import StorageError
from spaces.models import Job

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
PAUSE_AFTER_ERROR_SECONDS = 10
STOP_SECONDS = 2

Task = Callable[[], bool | None]  # It returns True when it need never run again.


def start_thread(name: str, task: Task, seconds: float = POLL_SECONDS, *, delay: float = POLL_SECONDS) -> None:
    threading.Thread(target=repeat, args=(name, task, seconds, delay), name=f"worker-{name}", daemon=True).start()


@acting.unrestricted()
def repeat(name: str, task: Task, seconds: float, delay: float = 0) -> None:
    """Run a task for as long as the data is this release's. A failure is logged, and the task tried again."""
    time.sleep(delay)
    while True:
        try:
            with connections.borrow():
                if task():
                    return
        except schema.NewerError as error:
            logger.error("The %s worker has stopped. %s", name, error)
            return
        except Exception as error:
            is_known = is_storage_fault(error) or isinstance(error, StorageError)
            logger.error("The %s worker failed: %s", name, error, exc_info=not is_known)
            time.sleep(PAUSE_AFTER_ERROR_SECONDS)
        time.sleep(seconds)


def start_next_job(handler: runner.Handler) -> None:
    """Start one queued job of a kind that is not running here, so that a long compilation holds up no summary."""
    if not Job.objects.filter(status__in=Job.ACTIVE).exists():
        return
    queue.fail_abandoned()
    busy_kinds = {run.job.kind for run in runner.running.copy()}
    job = Job.objects.filter(status=Job.Status.QUEUED).exclude(kind__in=busy_kinds).order_by("pk").first()
    if job and (run := runner.claim(job)):
        runner.execute_in_thread(run, handler)


def stop_process(save_buffers: Callable[[], None]) -> NoReturn:
    """Mark this process's jobs as interrupted, so that they can be retried at once, and exit.

    Python's own exit would wait for every request thread, and one may be waiting for a model or for an event loop that
    has stopped. Nothing is lost by not waiting: a write is committed before it is acknowledged.
    """

    @acting.unrestricted()
    def wind_up() -> None:
        runner.interrupt_all()
        save_buffers()

    # In a thread, because the main one may be running an event loop, where the ORM must not be used.
    releasing = threading.Thread(target=wind_up, daemon=True)
    releasing.start()
    releasing.join(STOP_SECONDS)
    wal.checkpoint_at_exit()
    sys.stderr.flush()
    os._exit(0)
