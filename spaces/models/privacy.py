"""Rows that are one person's alone. Their default managers, and so their reverse relations, hide them from the rest.

A forward relation is not filtered, so a shared row must never point to a private one. `spaces.quotes.cite` sees to it.
"""

from functools import cache
from typing import Any, ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.db.models.sql import Query

from spaces.db import sql
from spaces.lib import acting

M = TypeVar("M", bound="Guarded")
# For a unique constraint that holds for each person, and among shared rows. Nulls alone would never be equal.
PER_PERSON = Coalesce("private_to", 0, output_field=models.IntegerField())


def in_sight(path: str = "") -> Q:
    """The condition that the row which `path` reaches ("" for itself) is shared, or is the acting person's."""
    column = f"{path}__private_to" if path else "private_to"
    return Q(**{column: None}) | Q(**{column: acting.AUTHOR}) | Q(acting.IS_UNRESTRICTED)


def in_sight_sql(alias: str) -> str:
    """The same condition, on a table of a hand-written statement that `fetch_in_sight` runs."""
    return f"({alias}.private_to_id IS NULL OR {alias}.private_to_id = %(author)s OR %(is_unrestricted)s)"


def fetch_in_sight(statement: str, **parameters: Any) -> list[Any]:
    return sql.fetch(statement, author=acting.author_id(), is_unrestricted=acting.is_unrestricted(), **parameters)


class GuardedManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        rows = super().get_queryset()
        rows.query = _query_in_sight(self.model).chain()
        return rows


@cache
def _query_in_sight(model: type["Guarded"]) -> Query:
    """It is built once, since it is the same for everyone until it runs."""
    return model._base_manager.filter(model.is_in_sight()).query


class Guarded(models.Model):
    """A row that is as private as those that `private_through` names."""

    private_through: ClassVar[tuple[str, ...]]

    objects: ClassVar[GuardedManager[Self]] = GuardedManager()

    class Meta:
        abstract = True

    @classmethod
    def is_in_sight(cls) -> Q:
        return Q(*map(in_sight, cls.private_through))


class Shareable(Guarded):
    """A row that is the space's, unless it is made private."""

    private_through = ("",)

    private_to = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )

    class Meta:
        abstract = True


class Personal(Guarded):
    """A row that is private to whoever made it. Without accounts, that is nobody, and so it is seen."""

    private_through = ("",)

    private_to = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        default=acting.person_id,
        related_name="+",
        db_index=False,
    )

    class Meta:
        abstract = True
