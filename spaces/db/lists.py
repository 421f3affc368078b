"""Lists of any length as one SQL parameter, since a statement may have only so many."""

import json
from collections.abc import Iterable
from typing import Any

from django.db.models import Expression, Field

from spaces.db import is_postgres


def among(column: str) -> str:
    """The condition that a column's value is in a parameter that `encode` made."""
    return f"{column} = ANY(%s)" if is_postgres() else f"{column} IN (SELECT value FROM json_each(%s))"


def encode(values: Iterable[int | str]) -> str:
    return as_array(list(values)) if is_postgres() else as_json(list(values))


def as_json(values: list[Any]) -> str:
    return json.dumps(values, ensure_ascii=False)


def as_array(values: list[Any]) -> str:
    """PostgreSQL's spelling of an array. The driver's own is slow. A text with a NUL can match nothing stored."""
    if "\\" not in (spelled := as_json(values)):  # The two differ only in their brackets and escapes.
        return "{" + spelled[1:-1] + "}"
    quoted = (value.replace("\\", "\\\\").replace('"', '\\"') for value in values if "\0" not in value)
    return "{" + ",".join(f'"{value}"' for value in quoted) + "}"


class Members(Expression):
    """The right side of an `__in` lookup: a list, or a stand-in for one. `postgres.base` compiles its own."""

    def __init__(self, values: object) -> None:
        super().__init__(Field())
        self.values = values

    def parameter(self, connection: Any) -> object:
        if not isinstance(self.values, list):
            return self.values
        return as_array(self.values) if connection.vendor == "postgresql" else as_json(self.values)

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "(SELECT value FROM json_each(%s))", [self.parameter(connection)]

    def get_group_by_cols(self) -> list[Any]:
        return []


def any_of(values: Iterable[int | str]) -> Members:
    return Members(list(values))
