"""Runs hand-written statements that both databases understand.

The ORM takes longer to build a query than SQLite takes to answer it, so what runs in every recall is written out.
"""

import json
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, models

from spaces.db import lists
from spaces.db.connections import get_backend

M = TypeVar("M", bound=models.Model)


def fetch(statement: str, **parameters: Any) -> list[Any]:
    """Return the rows of a statement with `%(name)s` parameters. A collection is for `among`."""
    connection = get_backend()
    values = {name: _adapt(value, connection) for name, value in parameters.items()}
    with connection.cursor() as cursor:
        return list(cursor.execute(statement, values).fetchall())


def among(column: str, parameter: str) -> str:
    """Return the condition that a column's value is in a collection that `fetch` is given."""
    return lists.among(column).replace("%s", f"%({parameter})s")


def read_time(stored: datetime) -> datetime:
    """Return a time from `fetch` with its zone. SQLite's has none."""
    return stored if stored.tzinfo else stored.replace(tzinfo=UTC)


class Columns(Generic[M]):
    """A model's columns in a SELECT, and the way from their values back to an instance."""

    def __init__(self, model: type[M], alias: str, *, deferred: Collection[str] = ()) -> None:
        self.model = model
        self.alias = alias
        self.fields = [field for field in model._meta.concrete_fields if field.name not in deferred]
        self.names = [field.attname for field in self.fields]
        self.key_at = self.fields.index(model._meta.pk)
        self.readers = [
            (at, _READERS[kind]) for at, field in enumerate(self.fields) if (kind := type(field)) in _READERS
        ]

    def __str__(self) -> str:
        return ", ".join(f'{self.alias}."{field.column}"' for field in self.fields)

    def take(self, row: Iterator[Any]) -> M | None:
        """Return an instance from a row's next values, or None if an outer join found nothing."""
        values = list(islice(row, len(self.fields)))
        if values[self.key_at] is None:
            return None
        for at, read in self.readers:
            if values[at] is not None:
                values[at] = read(values[at])
        return self.model.from_db(DEFAULT_DB_ALIAS, self.names, values)

    def require(self, row: Iterator[Any]) -> M:
        instance = self.take(row)
        assert instance
        return instance


def _adapt(value: Any, connection: Any) -> Any:
    if isinstance(value, list | tuple | set | frozenset | dict):
        return lists.encode(value)
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value.hex if isinstance(value, UUID) else value


def _read_uuid(stored: Any) -> Any:
    return UUID(stored) if isinstance(stored, str) else stored


_READERS: dict[type, Any] = {
    models.BooleanField: bool,
    models.DateTimeField: read_time,
    models.JSONField: json.loads,
    models.UUIDField: _read_uuid,
}
