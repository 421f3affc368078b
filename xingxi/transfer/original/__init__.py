"""Reads the database of the original Xingxi, which this one took its name and its tools from."""

from pathlib import Path

from spaces.lib.errors import AppError
from xingxi.transfer.contents import Contents
from xingxi.transfer.original.reader import SpaceReader
from xingxi.transfer.original.tables import Tables

BACKUP_FORMAT = "xingxi-backup"


def read(path: Path) -> Contents:
    tables = Tables(path)
    if not tables.spaces:
        raise AppError(f"{path} has no spaces.")
    spaces = [SpaceReader(tables).read(row) for row in tables.spaces]
    return Contents(spaces, tables.left_over())
