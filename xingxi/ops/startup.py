"""Sets up or upgrades the data folder. Every command does this first."""

import os
import tempfile
from pathlib import Path

from django.db import DatabaseError

from spaces.db import files, is_postgres, schema
from spaces.db.locks import Lock
from spaces.lib.acting import unrestricted
from spaces.lib.errors import AppError
from spaces.lib.folder import DataFolder, data_folder
from spaces.search.index import rebuilding
from xingxi.ops import database

TWO_DATABASES = "{file} is not being used, because XINGXI_DATABASE_URL names a PostgreSQL database."
CHOOSE_A_DATABASE = "To use the file, unset that variable. To stay on PostgreSQL, move the file out of the data folder."


def prepare() -> None:
    folder = data_folder()
    _make_writable(folder)
    # Taken before the first connection, or processes that start together migrate together.
    with Lock("start"):
        applied = schema.list_own_migrations()
        if is_postgres():
            database.note_database(folder)
        elif not applied:
            folder.path.chmod(0o700)
            files.create(folder.database)
        if schema.list_known_migrations() - applied:
            if applied:
                from xingxi.ops import backups

                backups.create(folder, "before-upgrade")
            database.migrate(seed=not applied and os.environ.get("XINGXI_NO_SEED") != "1")
        folder.access_token()  # Last, since it is also the sign that the folder has held data.
    with unrestricted():
        rebuilding.begin()


def find_unused_database(folder: DataFolder) -> Path | None:
    """An SQLite file that PostgreSQL stands in for. Whatever is given only the folder still opens the file."""
    return folder.database if is_postgres() and os.path.exists(folder.database) else None  # noqa: PTH110


def is_migration_due() -> bool:
    """Whether there is no data yet, or an earlier release's. What cannot be read is left for `prepare` to explain."""
    try:
        return bool(schema.list_known_migrations() - schema.list_own_migrations())
    except (AppError, DatabaseError, OSError):
        return False


def _make_writable(folder: DataFolder) -> None:
    try:
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder.path).close()
    except OSError as error:
        raise AppError(
            f"Cannot write to the data folder {folder.path} ({error.strerror}). Set XINGXI_DATA_DIR to another."
        ) from error
