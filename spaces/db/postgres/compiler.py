"""Settles the order of rows where a query leaves it open.

SQLite gives them by key. PostgreSQL gives them as they lie, so a list would be shuffled by each update.
"""

from collections.abc import Iterator
from typing import Any

from django.db.backends.postgresql.compiler import (
    SQLAggregateCompiler,
    SQLDeleteCompiler,
    SQLInsertCompiler,
    SQLUpdateCompiler,
)
from django.db.models import OrderBy
from django.db.models.sql import compiler

__all__ = ["SQLAggregateCompiler", "SQLCompiler", "SQLDeleteCompiler", "SQLInsertCompiler", "SQLUpdateCompiler"]


class SQLCompiler(compiler.SQLCompiler):
    def _order_by_pairs(self) -> Iterator[tuple[Any, bool]]:  # type: ignore[override]
        yield from super()._order_by_pairs()  # type: ignore[misc]
        query = self.query
        # A slice is left alone, since an order could make it read every row. So is a query with `order_by()`.
        is_plain = not (query.is_sliced or query.distinct or query.group_by or query.combinator or query.subquery)
        if is_plain and query.default_ordering and query.model:
            yield OrderBy(query.model._meta.pk.get_col(query.base_table)), False
