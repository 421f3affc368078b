"""Lists of any length as one SQL parameter, since a statement may have only so many."""

import json
from collections.abc import Iterable
from typing import Any

from django.db.models.expressions import RawSQL

from spaces.db import is_postgres


def among(column: str) -> str:
    """The condition that a column's value is in a parameter that `encode` made."""
    return f"{column} = ANY(%s)" if is_postgres() else f"{column} IN (SELECT value FROM json_each(%s))"


def encode(values: Iterable[int | str]) -> str:
    return as_array(list(values)) if is_postgres() else _as_json(list(values))


def _as_json(values: list[Any]) -> str:
    return json.dumps(values, ensure_ascii=False)


def as_array(values: list[Any]) -> str:
    """PostgreSQL's spelling of an array. The driver's own is slow. A text with a NUL can match nothing stored."""
    if "\\" not in (spelled := _as_json(values)):  # The two differ only in their brackets and escapes.
        return "{" + spelled[1:-1] + "}"
    quoted = (value.replace("\\", "\\\\").replace('"', '\\"') for value in values if "\0" not in value)
    return "{" + ",".join(f'"{value}"' for value in quoted) + "}"


def any_of(values: Iterable[int | str]) -> Any:
    """Return the right side of an `__in` lookup. On PostgreSQL the driver spells out a list of any length."""
    if is_postgres():
        return [value for value in values if "\0" not in str(value)]
    return RawSQL("SELECT value FROM json_each(%s)", [_as_json(list(values))])
