"""Sets up or upgrades the data folder. Every command does this first."""

import os
import tempfile
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from spaces.db import files, is_postgres, schema
from spaces.db.locking import immediate_constraints, write_lock
from spaces.db.locks import Lock
from spaces.lib.acting import unrestricted
from spaces.lib.errors import AppError
from spaces.lib.folder import DataFolder, data_folder, write_private
from spaces.search.index import rebuilding

TWO_DATABASES = "{file} is not being used, because XINGXI_DATABASE_URL names a PostgreSQL database."
CHOOSE_A_DATABASE = "To use the file, unset that variable. To stay on PostgreSQL, move the file out of the data folder."


def prepare() -> None:
    folder = data_folder()
    make_writable(folder)
    # Taken before the first connection, or processes that start together migrate together.
    with Lock("start"):
        applied = schema.own_migrations()
        if is_postgres():
            note_database(folder)
        elif not applied:
            folder.path.chmod(0o700)
            files.create(folder.database)
        if schema.known_migrations() - applied:
            if applied:
                from xingxi.ops import backups

                backups.create(folder, "before-upgrade")
            migrate(seed=not applied and os.environ.get("XINGXI_NO_SEED") != "1")
        folder.access_token()  # Last, since it is also the sign that the folder has held data.
    with unrestricted():
        rebuilding.begin()


def note_database(folder: DataFolder) -> None:
    """Let hooks and MCP servers, which are given only the folder, find its database and start no SQLite one."""
    file, url = folder.database_url_file, settings.DATABASE_URL
    if not file.exists():
        folder.path.chmod(0o700)
    if folder.read_database_url() != url:
        write_private(file, url)


def unused_database(folder: DataFolder) -> Path | None:
    """An SQLite file that PostgreSQL stands in for. Whatever is given only the folder still opens the file."""
    return folder.database if is_postgres() and os.path.exists(folder.database) else None  # noqa: PTH110


def is_upgrade_due() -> bool:
    """Whether the data is an earlier release's. What cannot be read is left for `prepare` to explain."""
    try:
        applied = schema.own_migrations()
    except (AppError, DatabaseError, OSError):
        return False
    return bool(applied and schema.known_migrations() - applied)


def make_writable(folder: DataFolder) -> None:
    try:
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder.path).close()
    except OSError as error:
        raise AppError(
            f"Cannot write to the data folder {folder.path} ({error.strerror}). Set XINGXI_DATA_DIR to another."
        ) from error


def migrate(*, seed: bool) -> None:
    """Make or upgrade the tables in one transaction, so that a start that is killed leaves the data as it was."""
    from spaces.db import creation  # This and the samples are seldom needed, and slow to import.

    with connection.constraint_checks_disabled(), write_lock():
        if creation.is_new():
            creation.create_schema()
        else:
            with immediate_constraints():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        if seed:
            from xingxi.samples import create_samples

            create_samples()
