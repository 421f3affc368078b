"""Moves what is in SQLite's write-ahead log into the database file, so that the file alone holds everything."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from django.core.exceptions import ImproperlyConfigured
from filelock import Timeout

from spaces.db import is_postgres, schema
from spaces.db.sqlite.locking import join_write_queue
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder

TRY_SECONDS = 0.25


def checkpoint_at_exit() -> None:
    """Leave all the data in the database file. SQLite does so only if its last connection is closed in good order."""
    with suppress(AppError, ImproperlyConfigured, OSError):
        if _is_log_in_use() and schema.list_applied_migrations(
            data_folder().database
        ):  # Any other file is left as it is.
            checkpoint()


def checkpoint(wait: float = 0) -> None:
    """Empty the log. A failure loses nothing, since SQLite goes on reading the log."""
    deadline = time.monotonic() + wait
    with suppress(sqlite3.Error):
        # A reader, such as a backup, keeps the old pages alive. Writers go on between the tries.
        while _is_log_in_use() and not _try_checkpoint() and time.monotonic() < deadline:
            time.sleep(TRY_SECONDS)


@contextmanager
def sole_writer(wait: float) -> Iterator[sqlite3.Connection]:
    """Give a connection with no transaction, while no other writes. Any thread may call it, an event loop's too."""
    address = f"{data_folder().database.as_uri()}?mode=rw"
    with (
        join_write_queue(wait),
        closing(sqlite3.connect(address, timeout=wait, uri=True, isolation_level=None)) as database,
    ):
        database.execute("PRAGMA synchronous = FULL")
        database.executescript("BEGIN IMMEDIATE; ROLLBACK")  # This waits for the write that is under way.
        yield database


def _is_log_in_use() -> bool:
    return not is_postgres() and data_folder().has_write_ahead_log()


def _try_checkpoint() -> bool:
    try:
        with sole_writer(TRY_SECONDS) as database:
            is_blocked, _logged, _moved = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except Timeout:
        return False
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return not is_blocked
