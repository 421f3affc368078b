"""SQLite's one write lock, shared fairly, and file locks."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from django.db import OperationalError, connection, transaction
from filelock import FileLock, Timeout

from spaces.lib.folder import data_folder

POLL_SECONDS = 0.005


@contextmanager
def begin(wait: float | None) -> Iterator[None]:
    with ExitStack() as stack:
        with _next_in_line(usual_wait() if wait is None else wait):
            stack.enter_context(transaction.atomic())
        yield


@contextmanager
def _next_in_line(wait: float) -> Iterator[None]:
    """Keep other writers from asking for the write lock while this one waits for it.

    SQLite has no queue: a waiter polls, so a writer that commits and at once begins again would starve it.
    """
    deadline = time.monotonic() + wait
    try:
        with join_write_queue(wait):
            _set_busy_timeout(deadline - time.monotonic())
            try:
                yield
            finally:
                _set_busy_timeout(usual_wait())
    except Timeout as error:
        raise OperationalError("database is locked") from error


def join_write_queue(wait: float) -> AbstractContextManager[object]:
    return FileLock(data_folder().path / "write.lock").acquire(wait, POLL_SECONDS)


def usual_wait() -> float:
    return float(connection.settings_dict["OPTIONS"]["timeout"])


def _set_busy_timeout(seconds: float) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA busy_timeout = {max(round(seconds * 1000), 0)}")


@contextmanager
def snapshot() -> Iterator[None]:
    """`atomic` would take the write lock."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


class NamedLock:
    def __init__(self, name: str, poll_seconds: float) -> None:
        self.file = FileLock(data_folder().path / f"{name}.lock")
        self.poll_seconds = poll_seconds

    def acquire(self, *, wait: bool) -> bool:
        with suppress(Timeout):
            self.file.acquire(poll_interval=self.poll_seconds, blocking=wait)
        return self.is_held()

    def is_held(self) -> bool:
        return self.file.is_locked

    def release(self) -> None:
        self.file.release()
