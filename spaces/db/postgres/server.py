"""Connections outside the pool, which say at once why the server cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.db import connection

from spaces.db.postgres.session import configure
from spaces.lib.errors import AppError, StorageError

OLDEST_VERSION = 15
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"


def connect() -> psycopg.Connection[Any]:
    try:
        direct = psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.Error as error:
        reason = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
        raise StorageError(f"Cannot connect to PostgreSQL ({reason}). Check it and XINGXI_DATABASE_URL.") from None
    try:
        check(direct.info.server_version // 10_000, direct.info.parameter_status("server_encoding"))
        with connection.wrap_database_errors:
            configure(direct)
    except BaseException:
        direct.close()
        raise
    return direct


def check(version: int, encoding: str | None) -> None:
    if version < OLDEST_VERSION:
        raise AppError(f"The server runs PostgreSQL {version}, and Xingxi needs {OLDEST_VERSION} or later.")
    if encoding != "UTF8":
        raise AppError(f"{name()} is in {encoding}. Make one with `createdb --encoding UTF8 --template template0`.")


@contextmanager
def session() -> Iterator[psycopg.Connection[Any]]:
    with connection.wrap_database_errors, connect() as direct:
        yield direct


def name() -> str:
    return f"The database “{connection.settings_dict['NAME']}”"


def list_applied_migrations() -> set[tuple[str, str]]:
    """The migrations that have been applied. A database that holds anything else is refused unwritten."""
    with session() as direct:
        if not (tables := {table for (table,) in direct.execute(TABLES)}):
            if not direct.execute("SELECT has_schema_privilege(current_schema(), 'CREATE')").fetchall()[0][0]:
                raise AppError(f"{name()} does not let this user make tables. Make the user its owner.")
            return set()
        if not tables >= {"django_migrations", "spaces_passage", "search_term"}:
            raise AppError(f"{name()} holds tables that are not Xingxi's. Name an empty one in XINGXI_DATABASE_URL.")
        return set(direct.execute("SELECT app, name FROM django_migrations"))


def find_unsafe_settings() -> list[str]:
    """The server's settings that are off, and that an acknowledged write needs in order to last."""
    names = ["fsync", "full_page_writes", "synchronous_commit"]
    with session() as direct:
        rows = direct.execute("SELECT name FROM pg_settings WHERE name = ANY(%s) AND setting = 'off'", [names])
        return [name for (name,) in rows]
