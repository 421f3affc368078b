"""Tells whether a database is ours, and how its schema stands to this release."""

import pkgutil
import sqlite3
from contextlib import closing
from functools import cache
from importlib import import_module
from pathlib import Path

from django import contrib
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from spaces.db import is_postgres, loss
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder, has_content

APPLICATION_ID = int.from_bytes(b"XiXi")
APPLIED = "SELECT app, name FROM django_migrations"
OLDEST_SQLITE = (3, 35)  # The first with RETURNING.

Migration = tuple[str, str]


class NewerError(AppError):
    pass


class UnreadableError(AppError):
    pass


@cache
def list_known_migrations() -> frozenset[Migration]:
    """This release's migrations. Read from file names: loading Django's migration graph would slow every start."""
    return frozenset(
        (app, module.name)
        for app in (*settings.APPS_WITH_DATA, *(settings.TEAM_APPS if settings.PUBLIC_URL else ()))
        for module in pkgutil.iter_modules(import_module(f"{app}.migrations").__path__)
    )


def is_newer(applied: set[Migration]) -> bool:
    """Whether a migration is unknown here. A library's come with the library, and touch no data of ours."""
    return any(app not in _list_library_apps() for app, _name in applied - list_known_migrations())


@cache
def _list_library_apps() -> frozenset[str]:
    return frozenset([*settings.TEAM_APPS, *(module.name for module in pkgutil.iter_modules(contrib.__path__))])


def open_read_only(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=20))


def list_own_migrations() -> set[Migration]:
    """The migrations applied to this installation's database. One that is lost, unreadable or newer is refused."""
    folder = data_folder()
    has_held_data = loss.has_held_data(folder)  # Asked first, since a first start may finish meanwhile.
    try:
        applied = _read_server_migrations() if is_postgres() else list_applied_migrations(folder.database)
    except UnreadableError as error:
        raise loss.LostDataError(folder, str(error)) from error
    if has_held_data and not applied:
        raise loss.LostDataError(folder, loss.describe_loss(folder))
    return applied


def _read_server_migrations() -> set[Migration]:
    from spaces.db.postgres import server

    if is_newer(applied := server.list_applied_migrations()):
        raise NewerError(f"{server.name()} is from a newer release of Xingxi. Upgrade Xingxi to open it.")
    return applied


def list_applied_migrations(path: Path) -> set[Migration]:
    """The migrations applied to a file. One that is not ours, or is from a newer release, is refused unwritten."""
    _refuse_old_sqlite()
    if not has_content(path):
        return set()
    try:
        with open_read_only(path) as database:
            (owner,) = database.execute("PRAGMA application_id").fetchone()
            (tables,) = database.execute("SELECT count(*) FROM sqlite_master").fetchone()
            if owner != APPLICATION_ID and (owner or tables):
                raise AppError(f"{path} is not a Xingxi database. Move it away, or set XINGXI_DATA_DIR elsewhere.")
            applied = set(database.execute(APPLIED)) if tables else set()
    except sqlite3.DatabaseError as error:
        raise UnreadableError(f"{path} cannot be read as a Xingxi database ({error}).") from error
    if is_newer(applied):
        raise NewerError(f"{path} is from a newer release of Xingxi. Upgrade Xingxi to open it.")
    return applied


def _refuse_old_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise ImproperlyConfigured(
            f"Xingxi needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Install it with another Python, such as one from `uv python install`."
        )


def find_integrity_faults(path: Path) -> list[str]:
    try:
        with open_read_only(path) as database:
            faults = [row for (row,) in database.execute("PRAGMA integrity_check(5)") if row != "ok"]
            orphans = database.execute("PRAGMA foreign_key_check").fetchmany(5)
    except sqlite3.DatabaseError as error:
        return [str(error)]
    return faults + [f"a row of {table} points at nothing" for table, *_rest in orphans]


def refuse_if_upgraded() -> None:
    """Raise NewerError if a newer release has migrated the database since this process started."""
    with connection.cursor() as cursor:
        applied = set(cursor.execute(APPLIED).fetchall())
    if is_newer(applied):
        raise NewerError("A newer release of Xingxi has upgraded the data. Restart this server to go on.")
