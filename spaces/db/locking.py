"""The database's write lock, and reads that do without it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.db import connection, transaction

from spaces.db import is_postgres
from spaces.db.connections import lock_wait
from spaces.db.postgres import locking as postgres
from spaces.db.sqlite import locking as sqlite


def write_lock(wait: float | None = None, *, is_shared: bool = False) -> AbstractContextManager[None]:
    """Open a transaction that holds the write lock, or raise OperationalError after `wait` seconds.

    One that `is_shared` locks its own rows, and PostgreSQL lets it run beside others of its kind. A nested one is a
    savepoint, under the lock of the outermost.
    """
    if connection.in_atomic_block:
        return transaction.atomic()
    wait = lock_wait.get() if wait is None else wait
    return postgres.begin(wait, is_shared=is_shared) if is_postgres() else sqlite.begin(wait)


def read_snapshot() -> AbstractContextManager[None]:
    """Open a read transaction, which sees one moment."""
    if connection.in_atomic_block:
        return nullcontext()
    return postgres.snapshot() if is_postgres() else sqlite.snapshot()


@contextmanager
def immediate_constraints() -> Iterator[None]:
    """For migrations in one transaction: PostgreSQL cannot alter a table while checks of its rows are pending."""
    if not is_postgres():
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        yield
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
