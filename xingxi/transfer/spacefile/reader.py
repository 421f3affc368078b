"""Reads a space's file, a line at a time, and refuses one that is not well formed."""

import gzip
import json
import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from pydantic import ValidationError

from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.transfer.spacefile import FORMAT, VERSION, schema
from xingxi.transfer.spacefile.tables import SPACE, TABLES, Row, Table

GZIP = b"\x1f\x8b"
LINE_BYTES = 32 * 1024**2
BY_NAME = {table.name: table for table in (SPACE, *TABLES)}


class DamagedError(AppError):
    def __init__(self, path: Path, fault: str) -> None:
        super().__init__(f"{path} is damaged: {fault}. Nothing was imported. Export the space again.")


class Line(NamedTuple):
    number: int
    size: int
    table: Table
    values: Row  # by the fields' names


@dataclass(frozen=True)
class SpaceFile:
    path: Path
    space: Row

    @property
    def uuid(self) -> UUID:
        return UUID(str(self.space["uuid"]))

    @property
    def id(self) -> str:
        return str(self.uuid)

    @property
    def name(self) -> str:
        return str(self.space["name"])

    def lines(self) -> Iterator[Line]:
        """The rows after the space's own."""
        return (_parsed(self.path, number, text) for number, text in _read_rows(self.path) if number > 2)


def read(path: Path) -> SpaceFile | None:
    """A space's file, once it is known to be all there. None if it is another kind of file."""
    with path.open("rb") as file:
        if file.read(len(GZIP)) != GZIP:
            return None
    header = _as_object(next(_read_lines(path), b""))
    if header.get("format") != FORMAT:
        return None
    if not isinstance(version := header.get("version"), int):
        raise DamagedError(path, "it has no version")
    if version > VERSION:
        raise AppError(f"{path} is from a newer release. Upgrade Xingxi to import it.")
    rows = _read_rows(path)
    first = _parsed(path, *next(rows, (2, b"")))
    deque(rows, maxlen=0)
    if first.table is not SPACE or "uuid" not in first.values:
        raise DamagedError(path, "it does not begin with a space")
    return SpaceFile(path, first.values)


def _read_lines(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) as file:
            for text in iter(partial(file.readline, LINE_BYTES), b""):
                if len(text) == LINE_BYTES:
                    raise DamagedError(path, "a line is too long")
                yield text
    except EOFError as error:
        raise DamagedError(path, "it is cut short") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise DamagedError(path, "it cannot be unpacked") from error


def _read_rows(path: Path) -> Iterator[tuple[int, bytes]]:
    """The numbered lines between the header and the last, which must have counted them."""
    number = 0
    last = b""
    for number, text in enumerate(_read_lines(path)):
        if number > 1:
            yield number, last
        last = text
    if _as_object(last) != {"rows": number - 1}:
        raise DamagedError(path, "some of its rows are missing")


def _as_object(text: bytes) -> Row:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return {}


def _parsed(path: Path, number: int, text: bytes) -> Line:
    if rb"\u0000" in text.replace(rb"\\", b""):
        raise DamagedError(path, f"line {number} holds a NUL")
    try:
        values = schema.lines().validate_json(text).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = limits.shorten(".".join(map(str, first["loc"])), 80) or "row"
        raise DamagedError(path, f"line {number} has no valid {place}") from error
    return Line(number, len(text), BY_NAME[values.pop("table")], values)
