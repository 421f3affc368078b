"""The background threads of every web and MCP process, and how such a process stops."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from django.conf import settings
from django.utils.module_loading import import_string

from spaces import jobs
from spaces.db import connections, schema
from spaces.db.faults import is_storage_fault
from spaces.db.sqlite import wal
from spaces.jobs import runner
from spaces.lib import acting
from spaces.lib.errors import StorageError
from spaces.models import Job
from spaces.search.embeddings.indexer import embed_waiting
from spaces.search.index.backlog import finish_abandoned
from spaces.search.index.rebuilding import finish_in_background

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
BACKLOG_SECONDS = 10
PAUSE_AFTER_ERROR_SECONDS = 10
STOP_SECONDS = 2

Task = Callable[[], bool | None]  # It returns True when it need never run again.


def start() -> None:
    """Start the threads, and stop the process at Ctrl+C or SIGTERM. Call it from the main thread."""
    start_threads()
    stop_at_signals()


def start_threads() -> None:
    connections.release()  # The thread that starts them serves from now on.
    tasks: list[tuple[str, Task, float]]
    tasks = [("jobs", start_next_job, POLL_SECONDS), ("embedding", embed_waiting, POLL_SECONDS)]
    tasks += [("catch-up", catch_up, BACKLOG_SECONDS), ("rebuild", finish_in_background, BACKLOG_SECONDS)]
    for task in [*tasks, ("backlog", finish_abandoned, BACKLOG_SECONDS), ("writes", save_deferred, POLL_SECONDS)]:
        threading.Thread(target=repeat, args=task, name=f"worker-{task[0]}", daemon=True).start()


def stop_at_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda _number, _frame: stop_process())


@acting.unrestricted()
def repeat(name: str, task: Task, seconds: float) -> None:
    """Run a task for as long as the data is this release's. A failure is logged, and the task tried again."""
    time.sleep(POLL_SECONDS)
    while True:
        try:
            with connections.borrowed():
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


def start_next_job() -> None:
    """Start one queued job of a kind that is not running here, so that a long compilation holds up no summary."""
    if Job.objects.filter(status__in=Job.ACTIVE).exists():
        jobs.fail_abandoned()
        busy = {run.job.kind for run in runner.running.copy()}
        job = Job.objects.filter(status=Job.Status.QUEUED).exclude(kind__in=busy).order_by("pk").first()
        if job and (run := jobs.claim(job)):
            jobs.execute_in_thread(run)


def catch_up() -> None:
    for path in settings.CATCH_UPS:
        import_string(path)()


def save_deferred(*, is_last_chance: bool = False) -> None:
    for path in settings.DEFERRED_WRITES:
        import_string(path)(is_last_chance=is_last_chance)


@acting.unrestricted()
def wind_up() -> None:
    runner.interrupt_all()
    save_deferred(is_last_chance=True)


def stop_process() -> NoReturn:
    """Mark this process's jobs as interrupted, so that they can be retried at once, and exit.

    Python's own exit would wait for every request thread, and one may be waiting for a model or for an event loop that
    has stopped. Nothing is lost by not waiting: a write is committed before it is acknowledged.
    """
    # In a thread, because the main one may be running an event loop, where the ORM must not be used.
    releasing = threading.Thread(target=wind_up, daemon=True)
    releasing.start()
    releasing.join(STOP_SECONDS)
    wal.checkpoint_at_exit()
    sys.stderr.flush()
    os._exit(0)
