"""Reads the values of one row. SQLite lets any column hold anything, so each that makes no sense leaves a note."""

import json
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from spaces.db.foreign import Row
from spaces.lib import limits
from spaces.lib.times import YEARS
from xingxi.transfer.contents import Evidence, Note, label

NUMBERS = range(-1, 2**15)


class Fields:
    def __init__(self, kind: str, row: Row, notes: list[Note], key: str = "") -> None:
        self.row = row
        self.notes = notes
        self.id = key or limits.make_storable(str(row["id"]))
        self.label = label(kind, self.id, str(row.get("title") or row.get("name") or row.get("body") or ""))

    def note(self, reason: str) -> None:
        self.notes.append(Note(self.label, limits.make_storable(reason)))

    def note_unknown(self, name: str, outcome: str) -> None:
        self.note(f"Its {name} “{limits.shorten(str(self.row.get(name)), 40)}” is not understood. {outcome}")

    def text(self, name: str) -> str:
        value = self.row.get(name)
        text = (
            value.decode(errors="surrogateescape") if isinstance(value, bytes) else "" if value is None else str(value)
        )
        if limits.UNSTORABLE.search(text):
            self.note(f"Its {name} has characters that cannot be stored. Each became \ufffd.")
        return limits.make_storable(text)

    def choice(self, name: str, choices: Collection[str], default: str = "") -> str:
        """One of the choices. With no default, an unknown value gives "", and the caller leaves the row out."""
        if (value := str(self.row.get(name))) in choices:
            return value
        self.note_unknown(name, f"It became “{default}”." if default else "Left out.")
        return default

    def number(self, name: str, default: int) -> int:
        if (value := str(self.row.get(name))).removeprefix("-").isdecimal() and int(value) in NUMBERS:
            return int(value)
        self.note_unknown(name, f"It became {default}.")
        return default

    def time(self, name: str, default: datetime) -> datetime:
        try:
            time = datetime.fromisoformat(str(self.row.get(name)))
        except ValueError:
            time = None
        if time and time.year in YEARS:
            return time if time.tzinfo else time.replace(tzinfo=UTC)
        self.note_unknown(name, f"It became {default.isoformat()}.")
        return default

    def evidence(self, id_name: str) -> list[Evidence]:
        given = parse_json(self.row["evidence"])
        quotes = [each for each in given if isinstance(each, dict)] if isinstance(given, list) else []
        if quotes != given:
            self.note_unknown("evidence", "What cannot be read of it was left out.")
        return [
            Evidence(*(limits.make_storable(str(each.get(name) or "")) for name in (id_name, "quote")))
            for each in quotes
        ]


def parse_json(value: Any) -> Any:
    """The value that some JSON stands for, or False if it is not JSON."""
    try:
        return json.loads(value)
    except (ValueError, TypeError, RecursionError):
        return False
