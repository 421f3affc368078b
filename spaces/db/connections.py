"""What a thread does with its connection. PostgreSQL's are pooled; an SQLite one is kept, with its warm cache."""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.signals import connection_created
from django.dispatch import receiver

from spaces.db import is_postgres
from spaces.db.postgres import session

lock_wait: ContextVar[float | None] = ContextVar("lock_wait", default=None)


def get_backend() -> Any:
    return connections[DEFAULT_DB_ALIAS]


def release() -> None:
    """Return this thread's connection to the pool before a wait. The next query takes one that is known to work."""
    if is_postgres() and not get_backend().in_atomic_block:
        get_backend().close()


@contextmanager
def borrow() -> Iterator[None]:
    """For one piece of work of a thread that lives on."""
    try:
        yield
    finally:
        release()


@contextmanager
def limiting_wait(seconds: float) -> Iterator[None]:
    """Have each write transaction in the block wait only so long for the lock."""
    token = lock_wait.set(seconds)
    try:
        yield
    finally:
        lock_wait.reset(token)


@receiver(connection_created)
def _configure_session(connection: Any, **_signal: Any) -> None:
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            session.configure(connection.connection)


@atexit.register
def _close_pool() -> None:
    """A pool that is left to the interpreter's exit complains of its threads."""
    if settings.configured and is_postgres():
        get_backend().close_pool()
