"""Writing many rows."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState

M = TypeVar("M", bound=models.Model)
# The driver keeps its last 128 statements with their values, so long ones would add up to tens of megabytes.
ROWS_PER_STATEMENT = 100


def build(model: type[M], /, **values: Any) -> M:
    """An unsaved row, as `model(**values)` gives but several times as fast. Fields are named as in the model.

    A related row is not told of this one, so they form no cycle, and a batch is freed as soon as it is let go.
    """
    constants, factories, relations = _inspect_defaults(model)
    row = model.__new__(model)
    state = ModelState()
    state.fields_cache = {}
    for name, column in relations:
        if (related := values.pop(name, None)) is not None:
            state.fields_cache[name] = related
            values[column] = related.pk
    for column, factory in factories:
        if column not in values:
            values[column] = factory()
    row.__dict__ = {"_state": state, **constants, **values}
    return row


@cache
def _inspect_defaults(
    model: type[models.Model],
) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]], list[tuple[str, str]]]:
    """A model's constant defaults, its computed defaults, and the names and columns of its foreign keys."""
    fields = model._meta.concrete_fields
    computed = [field for field in fields if field.has_default() and callable(field.default)]
    return (
        {field.attname: field.get_default() for field in fields if field not in computed},
        [(field.attname, field.default) for field in computed],
        [(field.name, field.attname) for field in fields if field.is_relation],
    )


def insert(rows: Sequence[models.Model]) -> None:
    """Insert rows of one model, and give them their keys.

    `bulk_create` does the same, but takes a third of a large import to compile its SQL value by value.
    """
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    options = rows[0]._meta
    fields = [field for field in options.concrete_fields if field is not options.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    one_row = f"({', '.join(['%s'] * len(fields))})"
    readers = [_reader(field, connection) for field in fields]
    with connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_PER_STATEMENT):
            part = rows[start : start + ROWS_PER_STATEMENT]
            cursor.execute(
                f"""INSERT INTO {options.db_table} ({columns}) VALUES {", ".join([one_row] * len(part))}
                    RETURNING {options.pk.column}""",
                list(chain.from_iterable(zip(*(map(read, part) for read in readers), strict=True))),
            )
            for row, (key,) in zip(part, cursor.fetchall(), strict=True):
                row.pk = key
                row._state.adding = False
                row._state.db = DEFAULT_DB_ALIAS


def _reader(field: "models.Field[Any, Any]", connection: Any) -> Callable[[models.Model], Any]:
    value_of = attrgetter(field.attname)

    def related_key(row: models.Model) -> Any:
        """A foreign key's value. The related row may have got its key only after it was assigned."""
        if (key := value_of(row)) is None and (related := row._state.fields_cache.get(field.name)):
            key = row.__dict__[field.attname] = related.pk
        return key

    if field.is_relation:
        return related_key
    if isinstance(field, models.CharField | models.TextField | models.IntegerField | models.BooleanField):
        return value_of
    if isinstance(field, models.DateTimeField):
        return lambda row: connection.ops.adapt_datetimefield_value(value_of(row))
    return lambda row: field.get_db_prep_save(value_of(row), connection)


def update(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """Save some plain fields of rows of one model. `bulk_update` would compile a CASE for each value."""
    if not rows:
        return
    options = rows[0]._meta
    columns = ", ".join(f'"{name}" = %s' for name in names)
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        statement = f"UPDATE {options.db_table} SET {columns} WHERE {options.pk.column} = %s"
        cursor.executemany(statement, list(map(attrgetter(*names, "pk"), rows)))
