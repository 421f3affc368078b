"""Reads another program's SQLite file, and leaves it and its folder as they are."""

import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spaces.db.files import TABLES
from spaces.db.schema import APPLICATION_ID
from spaces.lib.errors import AppError

Row = dict[str, Any]
MAGIC = b"SQLite format 3\0"
APPLICATION_ID_AT = slice(68, 72)
# The files that hold a database's contents. That with `-shm` is only a cache.
SUFFIXES = ("", "-wal", "-journal")


def _read_header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


def is_database(path: Path) -> bool:
    return _read_header(path).startswith(MAGIC)


def is_ours(path: Path) -> bool:
    return is_database(path) and int.from_bytes(_read_header(path)[APPLICATION_ID_AT]) == APPLICATION_ID


def read_tables(path: Path, names: Iterable[str]) -> dict[str, list[Row]]:
    """The rows of those of the tables that the file has, in the order in which they were written.

    It reads a copy: even in read-only mode, SQLite needs to make files beside a database that has a WAL.
    """
    with TemporaryDirectory() as scratch:
        _copy_whole(path, copy := Path(scratch, "copy"))
        try:
            with closing(sqlite3.connect(copy)) as database:
                database.execute("PRAGMA trusted_schema = OFF")
                database.text_factory = lambda data: data.decode(errors="surrogateescape")
                present = {name for (name,) in database.execute(TABLES)}
                database.row_factory = sqlite3.Row
                return {
                    name: list(map(dict, database.execute(f'SELECT * FROM "{name}" ORDER BY rowid')))
                    for name in names
                    if name in present
                }
        except sqlite3.DatabaseError as error:
            raise AppError(f"{path} cannot be read as a database ({error}). Use another copy of it.") from error


def _copy_whole(path: Path, copy: Path) -> None:
    before = _stat_files(path)
    for suffix in before:
        shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    if _stat_files(path) != before:
        raise AppError(f"{path} changed while it was read. Stop the program that uses it, and try again.")


def _stat_files(path: Path) -> dict[str, tuple[int, int]]:
    found = {suffix: file.stat() for suffix in SUFFIXES if (file := Path(f"{path}{suffix}")).exists()}
    return {suffix: (status.st_size, status.st_mtime_ns) for suffix, status in found.items()}
