"""What a thread does with its connection. PostgreSQL's are pooled; an SQLite one is kept, with its warm cache."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

from spaces.db import is_postgres


def backend() -> Any:
    return connections[DEFAULT_DB_ALIAS]


def release() -> None:
    """Return this thread's connection to the pool before a wait. The next query takes one that is known to work."""
    if is_postgres():
        backend().release()


@contextmanager
def borrowed() -> Iterator[None]:
    """For one piece of work of a thread that lives on."""
    try:
        yield
    finally:
        release()


def preparing() -> AbstractContextManager[None]:
    """For statements that run often. SQLite's driver keeps them all by itself."""
    return backend().preparing() if is_postgres() else nullcontext()


def limit_wait(seconds: float) -> None:
    """Set how long this process waits for the write lock from now on."""
    if is_postgres():
        backend().settings_dict["LOCK_SECONDS"] = seconds
    else:
        backend().settings_dict["OPTIONS"]["timeout"] = seconds
