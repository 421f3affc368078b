"""Writers to different spaces share one advisory lock. A writer that names no space has it alone, as on SQLite."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.db import DatabaseError, connection, transaction

from spaces.db.postgres.session import LOCK_SECONDS

if TYPE_CHECKING:
    import psycopg


def make_lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"xingxi {name}".encode()).digest()[:8], signed=True)


@contextmanager
def begin(wait: float | None, *, is_shared: bool) -> Iterator[None]:
    wait = LOCK_SECONDS if wait is None else wait
    with transaction.atomic():
        with connection.cursor() as cursor:
            lock = "pg_advisory_xact_lock_shared" if is_shared else "pg_advisory_xact_lock"
            milliseconds = max(round(wait * 1000), 1)  # 0 would be for ever.
            cursor.execute(f"SET LOCAL lock_timeout = {milliseconds}; SELECT {lock}({make_lock_key('write')})")
        yield


@contextmanager
def snapshot() -> Iterator[None]:
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


class NamedLock:
    """An advisory lock on a connection of its own, since it outlasts the holder's transactions."""

    def __init__(self, name: str) -> None:
        self.key = make_lock_key(name)
        self.session: psycopg.Connection[Any] | None = None

    def acquire(self, *, wait: bool) -> bool:
        from spaces.db.postgres import server

        self.session = server.connect()
        is_taken = False
        try:
            self.ask("SET lock_timeout = 0; SET statement_timeout = 0; SET idle_session_timeout = 0")
            taken = self.ask(f"SELECT {'pg_advisory_lock' if wait else 'pg_try_advisory_lock'}({self.key})")
            is_taken = wait or taken.fetchone() == (True,)
        finally:
            if not is_taken:
                self.disconnect()
        return is_taken

    def is_held(self) -> bool:
        """A restart of the server frees the lock without a word to its holder."""
        try:
            return bool(self.session and self.ask("SELECT 1"))
        except DatabaseError:
            self.disconnect()
            return False

    def release(self) -> None:
        if self.is_held():
            try:
                self.ask(f"SELECT pg_advisory_unlock({self.key})")  # Closing frees it too, but a moment later.
            finally:
                self.disconnect()

    def ask(self, statement: str) -> "psycopg.Cursor[Any]":
        assert self.session
        with connection.wrap_database_errors:
            return self.session.execute(statement)

    def disconnect(self) -> None:
        if self.session:
            self.session.close()
            self.session = None
