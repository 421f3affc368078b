"""Copies the database to and from an SQLite file of the same schema. Rows are streamed, and keep their keys."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg
from django.db import connection

from spaces.db import files, schema
from spaces.db.postgres import server

Postgres = psycopg.Connection[Any]
COLUMNS = """
    SELECT attname, atttypid::regtype::text FROM pg_attribute
    WHERE attrelid = quote_ident(%s)::regclass AND attnum > 0 AND NOT attisdropped
"""
SEQUENCE = "SELECT pg_get_serial_sequence(quote_ident(%s), 'id')"
# For the types that Django keeps as text on SQLite: what to select, its type, and how Django would write it there.
AS_IN_SQLITE: dict[str, tuple[str, str, Callable[[Any], Any]]] = {
    "uuid": ("{}", "uuid", lambda value: value.hex),
    "jsonb": ("{}::text", "text", str),
    "timestamp with time zone": ("{} AT TIME ZONE 'UTC'", "timestamp", str),
}


def to_file(path: Path, make_schema: Callable[[set[schema.Migration]], None]) -> None:
    """Copy one moment. `make_schema` is told which migrations the database had then, and must make the file."""
    with server.session() as source, source.transaction():
        source.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        source.execute("SET statement_timeout = 0")
        make_schema(set(source.execute(schema.APPLIED)))
        with files.explain_storage_errors(), closing(sqlite3.connect(path)) as target:
            target.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            for table in _list_tables(source):
                columns = dict(source.execute(COLUMNS, [table]).fetchall())
                target.execute(f'DELETE FROM "{table}"')
                insert = f'INSERT INTO "{table}" ({_listed(columns)}) VALUES ({", ".join("?" * len(columns))})'
                target.executemany(insert, _read_rows(source, table, columns))
                if sequence := _find_sequence(source, table, columns):
                    (last,) = source.execute(f"SELECT last_value FROM {sequence}").fetchall()[0]
                    target.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
                    target.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, last])
            target.commit()


def _read_rows(source: Postgres, table: str, columns: dict[str, str]) -> Iterator[list[Any]]:
    forms = [AS_IN_SQLITE.get(kind, ("{}", kind, lambda value: value)) for kind in columns.values()]
    selects, kinds, writers = zip(*forms, strict=True)
    selected = ", ".join(select.format(f'"{name}"') for select, name in zip(selects, columns, strict=True))
    with source.cursor().copy(f'COPY (SELECT {selected} FROM "{table}") TO STDOUT (FORMAT BINARY)') as copy:
        copy.set_types(kinds)
        for row in copy.rows():
            yield [None if value is None else write(value) for write, value in zip(writers, row, strict=True)]


def from_file(path: Path) -> None:
    """Put a file's rows in place of those that the migrations made. The caller holds the transaction."""
    target: Postgres = connection.connection
    with files.explain_storage_errors(), connection.wrap_database_errors, schema.open_read_only(path) as source:
        target.execute("SET LOCAL statement_timeout = 0; SET CONSTRAINTS ALL DEFERRED")
        last_keys = dict(source.execute("SELECT name, seq FROM sqlite_sequence"))
        for table in _list_tables(target):
            columns = dict(target.execute(COLUMNS, [table]).fetchall())
            target.execute(f'DELETE FROM "{table}"')
            # As text, PostgreSQL reads SQLite's ids, times, flags and JSON as they are.
            with target.cursor().copy(f'COPY "{table}" ({_listed(columns)}) FROM STDIN') as copy:
                # Named with their table, or SQLite would take a missing column's name for a string.
                for row in source.execute(f'SELECT {_listed(columns, "source.")} FROM "{table}" AS source'):
                    copy.write_row(row)
            # A deleted row's key is not given again, since embedding and reindexing note how far they are by key.
            if sequence := _find_sequence(target, table, columns):
                next_key = f'SELECT setval(%s, greatest(max(id), %s) + 1, false) FROM "{table}"'
                target.execute(next_key, [sequence, last_keys.get(table, 0)])
            target.execute(f'ANALYZE "{table}"')


def _list_tables(database: Postgres) -> list[str]:
    """The index's own tables come last, since only their foreign keys are checked at once."""
    tables = {table for (table,) in database.execute(server.TABLES)} - {"django_migrations", *files.NEVER_BACKED_UP}
    return sorted(tables, key=lambda table: (table.startswith("search_"), table))


def _find_sequence(database: Postgres, table: str, columns: Collection[str]) -> str | None:
    return database.execute(SEQUENCE, [table]).fetchall()[0][0] if "id" in columns else None


def _listed(columns: Collection[str], prefix: str = "") -> str:
    return ", ".join(f'{prefix}"{name}"' for name in columns)
