"""Django's PostgreSQL backend, made to treat text as SQLite does, and to recover from a restart of the server."""

import atexit
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from weakref import WeakSet

import psycopg
from django.db.backends.postgresql import base, operations, schema
from django.db.models.lookups import In
from psycopg_pool import ConnectionPool

from spaces.db.lists import Members
from spaces.db.postgres import locking

# Text is ordered by code point whatever the database's locale, and only ASCII has case.
COLLATE = 'COLLATE "C"'
SESSION = {
    "lock_timeout": f"{locking.USUAL_WAIT}s",
    # Planning takes longer than running any of a recall's queries, and all of them go by keys.
    "plan_cache_mode": "force_generic_plan",
    # A plan that is kept from when a table was small must still be good in the middle of a large import.
    "enable_seqscan": "off",
    "random_page_cost": "1.1",
    "jit": "off",
    # The locks of a machine that has vanished are freed within a minute.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
}
# The pool's pauses between attempts double. It starts afresh at the next request, so it is told to give up early.
POOL = {"min_size": 1, "timeout": 10, "reconnect_timeout": 4, "max_idle": 60}


def configure(connection: psycopg.Connection[Any]) -> None:
    connection.execute("; ".join(f"SET {name} = '{value}'" for name, value in SESSION.items()), prepare=False)


class Pool(ConnectionPool):
    def check_or_renew(self, connection: psycopg.Connection[Any]) -> None:
        """One dead connection means that all are. Left to itself, the pool would pause after finding each."""
        try:
            self.check_connection(connection)
        except psycopg.OperationalError:
            self.check()
            raise


class SchemaEditor(schema.DatabaseSchemaEditor):
    def execute(self, sql: Any, params: Any = ()) -> None:
        """An upgrade is one transaction, and a table cannot be altered while checks of its rows are pending."""
        if self.connection.in_atomic_block and not self.collect_sql:
            self.connection.check_constraints()
        super().execute(sql, params)

    def _iter_column_sql(self, column_db_type: str, *args: Any) -> Any:
        collated = f"text {COLLATE}" if column_db_type == "text" else column_db_type
        return super()._iter_column_sql(collated, *args)  # type: ignore[misc]

    def _create_like_index_sql(self, model: Any, field: Any) -> None:
        """In this collation, a column's own index serves LIKE too."""


class Operations(operations.DatabaseOperations):
    compiler_module = "spaces.db.postgres.compiler"

    def adapt_datetimefield_value(self, value: datetime | None) -> Any:
        """PostgreSQL refuses an offset of over 16 hours, which Python reads."""
        return value.astimezone(UTC) if isinstance(value, datetime) and value.tzinfo else value


class DatabaseWrapper(base.DatabaseWrapper):
    data_types = base.DatabaseWrapper.data_types | {"CharField": "text"}  # The services check the limits.
    operators = {
        name: sql.replace("UPPER(%s)", f"UPPER(%s {COLLATE})") for name, sql in base.DatabaseWrapper.operators.items()
    }
    SchemaEditorClass, ops_class = SchemaEditor, Operations
    _connection_pools: dict[str, Pool]
    making_pool = threading.Lock()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_preparing = False
        self.streams: WeakSet[Any] = WeakSet()  # the cursors of `iterator()`

    @property
    def pool(self) -> Pool | None:
        if not (options := self.settings_dict["OPTIONS"].get("pool")) or self.alias == base.NO_DB_ALIAS:  # type: ignore[attr-defined]
            return None
        with self.making_pool:
            if self.alias not in self._connection_pools:
                self._connection_pools[self.alias] = pool = Pool(
                    kwargs=self.get_connection_params() | {"autocommit": True},
                    open=False,
                    configure=self._configure_connection,
                    check=lambda connection: pool.check_or_renew(connection),
                    **POOL | options,
                )
                atexit.register(pool.close)
            return self._connection_pools[self.alias]

    def _configure_connection(self, connection: psycopg.Connection[Any]) -> None:
        configure(connection)
        super()._configure_connection(connection)  # type: ignore[misc]

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Have the server keep the plans of the statements in this block. They must be few, and run often."""
        self.is_preparing = True
        try:
            yield
        finally:
            self.is_preparing = False

    def create_cursor(self, name: str | None = None) -> Any:
        if self.is_preparing:
            return psycopg.Cursor(self.connection)
        cursor = super().create_cursor(name)
        if name:
            self.streams.add(cursor)
        return cursor

    def release(self) -> None:
        """Give the connection back to the pool, unless a transaction or a cursor is still using it."""
        if self.connection and not self.in_atomic_block and all(cursor.closed for cursor in self.streams):
            self.close()


def in_members(self: "In[Any]", compiler: Any, connection: Any) -> tuple[str, Any]:
    """An array with no stated type takes that of the column."""
    if not isinstance(self.rhs, Members):
        return self.as_sql(compiler, connection)
    column, parameters = self.process_lhs(compiler, connection)
    return f"{column} = ANY(%s)", (*parameters, self.rhs.parameter(connection))


In.as_postgresql = in_members  # type: ignore[attr-defined]
