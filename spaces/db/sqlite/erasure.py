"""Takes deleted text out of SQLite's files.

`secure_delete` blanks a deleted row, but not a copy that an earlier split of its page left behind. Only VACUUM
removes those. The old pages are then still in the log, until a checkpoint.
"""

import logging
import shutil
import sqlite3
import time

from django.db import connection
from filelock import Timeout

from spaces.db import is_postgres
from spaces.db.sqlite import wal
from spaces.db.sqlite.locking import usual_wait
from spaces.lib.folder import data_folder

logger = logging.getLogger(__name__)

# VACUUM keeps writers out for about two seconds at this size. A hook cannot wait much longer.
LARGE_BYTES = 100_000_000
LULL_SECONDS = 600


def mark_due() -> None:
    """Note that the open transaction deletes text. The mark commits with it, and so outlasts a kill."""
    if not is_postgres():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA user_version = 1")


def erase() -> None:
    """Erase what has been deleted. If that fails, the deletion stands, and `catch_up` tries again."""
    if is_postgres() or connection.in_atomic_block:
        return
    _vacuum_if_due()
    wal.checkpoint(usual_wait())


def catch_up() -> None:
    """Finish an erasure that was cut off or put off, and keep the database file up to date while a server runs."""
    if not is_postgres():
        _vacuum_if_due()
        wal.checkpoint()


def _vacuum_if_due() -> None:
    if not (_is_due() and _can_writers_wait() and _has_room()):
        return
    try:
        with wal.sole_writer(usual_wait()) as database:
            if _is_due():  # Another process may have done it meanwhile.
                database.execute("VACUUM")
                database.execute("PRAGMA user_version = 0")
    except (sqlite3.Error, Timeout) as error:
        logger.error("Deleted text could not be erased from the database file yet: %s", error)


def _is_due() -> bool:
    with connection.cursor() as cursor:
        return bool(cursor.execute("PRAGMA user_version").fetchone()[0])


def _can_writers_wait() -> bool:
    """Whether the file is small, or nothing has been written for a while."""
    folder = data_folder()
    status = folder.database.stat()
    is_quiet = not folder.has_write_ahead_log() and time.time() - status.st_mtime > LULL_SECONDS
    return status.st_size < LARGE_BYTES or is_quiet


def _has_room() -> bool:
    """Whether the disk can take the two copies that VACUUM makes: a temporary one, and one in the log."""
    folder = data_folder()
    return shutil.disk_usage(folder.path).free > 2 * folder.database.stat().st_size
