"""Named locks for long work that one process at a time may do. The lock of a process that is killed is freed."""

from collections.abc import Iterator
from contextlib import contextmanager

from spaces.db import is_postgres
from spaces.db.postgres import locking as postgres
from spaces.db.sqlite import locking as sqlite


class Lock:
    """A file lock in the data folder or, on PostgreSQL, an advisory lock, which every machine sees."""

    def __init__(self, name: str, *, poll_seconds: float = 0.05) -> None:
        self.lock = postgres.NamedLock(name) if is_postgres() else sqlite.NamedLock(name, poll_seconds)

    def __enter__(self) -> None:
        self.lock.acquire(wait=True)

    def __exit__(self, *_error: object) -> None:
        self.release()

    @contextmanager
    def if_free(self) -> Iterator[bool]:
        """Hold the lock if nobody else does, and give whether that is so."""
        try:
            yield self.keep()
        finally:
            self.release()

    def keep(self) -> bool:
        """Go on holding the lock, or take it if it is free. Return whether it is held."""
        return self.lock.is_held() or self.lock.acquire(wait=False)

    def release(self) -> None:
        self.lock.release()
