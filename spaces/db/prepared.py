"""Queries that are compiled once. Building SQL takes the ORM longer than all the rest of a recall."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import DateTimeField, Expression, Field, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from spaces.db import lists
from spaces.db.connections import preparing

Row = TypeVar("Row")
is_preparing = ContextVar("is_preparing", default=False)


@dataclass(frozen=True)
class Parameter:
    name: str


class Late(Expression):
    """A value that is read when its query runs, not when it is built, so that the query can be kept."""

    def __init__(self, read: Callable[[], Any], output_field: "Field[Any, Any]") -> None:
        super().__init__(output_field)
        self.read = read

    def value(self) -> Any:
        return self.output_field.get_db_prep_value(self.read(), connection)

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self if is_preparing.get() else self.value()]

    def get_group_by_cols(self) -> list[Any]:
        return []


# Unlike Now(), it reads Python's clock, as all else does.
NOW = Late(lambda: timezone.now(), DateTimeField())


def parameter(name: str) -> Any:
    return RawSQL("%s", [Parameter(name)])


def list_parameter(name: str) -> Any:
    """A parameter for an `__in` lookup, which takes any number of integers."""
    return lists.Members(Parameter(name))


class Prepared(Generic[Row]):
    """A queryset whose SQL is compiled once.

    Called with a value for each parameter, it gives the rows that the queryset would.
    """

    def __init__(self, build: Callable[[], QuerySet[Any, Row]]) -> None:
        self.build = build

    @cached_property
    def compiled(self) -> tuple[QuerySet[Any, Row], Any, str, Any]:
        queryset = self.build()
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        token = is_preparing.set(True)
        try:
            sql, parameters = compiler.as_sql()
        finally:
            is_preparing.reset(token)
        converters = compiler.get_converters([column for column, _sql, _alias in compiler.select[: compiler.col_count]])
        compiler.get_converters = lambda _columns: converters
        return queryset, compiler, sql, parameters

    def __call__(self, **values: Any) -> list[Row]:
        queryset, template, sql, parameters = self.compiled
        filled = [value_of(each, values) for each in parameters]
        compiler, rows = shallow_copy(template), shallow_copy(queryset)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, filled)
        rows._query = shallow_copy(queryset.query)
        rows._query.get_compiler = lambda *_args, **_kwargs: compiler
        with preparing():
            return list(rows)


def shallow_copy(original: object) -> Any:
    """As `copy.copy`, which would evaluate a queryset."""
    twin = object.__new__(type(original))
    twin.__dict__ = original.__dict__.copy()
    return twin


def value_of(parameter: Any, values: dict[str, Any]) -> Any:
    if isinstance(parameter, Parameter):
        return bound(values[parameter.name])
    return parameter.value() if isinstance(parameter, Late) else parameter


def bound(value: Any) -> Any:
    if isinstance(value, list | set):
        return lists.encode(value)
    return value.hex if isinstance(value, UUID) else value
