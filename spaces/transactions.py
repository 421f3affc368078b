"""The one way to write: a service opens a transaction for its space. Views, tools and commands open none."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.db.models import Model
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.translation import gettext as _

from spaces.db import schema
from spaces.db.locking import write_lock
from spaces.db.sqlite import erasure
from spaces.lib.errors import NotFoundError
from spaces.models import Space, Thread

P = ParamSpec("P")
T = TypeVar("T")


class SpaceDeletedError(NotFoundError):
    pass


@dataclass
class Write:
    """What an open transaction shares with those nested in it."""

    locked_spaces: set[int] = field(default_factory=set)
    follow_ups: list[Callable[[], object]] = field(default_factory=list)
    has_deleted: bool = False


@dataclass
class Deletion:
    """A deletion that may take several transactions, and is erased as one."""

    has_deleted: bool = False
    needs_erasure: bool = True


open_write: ContextVar[Write | None] = ContextVar("open_write", default=None)
open_deletion: ContextVar[Deletion | None] = ContextVar("open_deletion", default=None)


@contextmanager
def write_transaction(subject: Model | None, *, wait: float | None = None) -> Iterator[None]:
    """Hold the write lock of a space, given as itself or as one of its rows.

    None is for what no space owns, or what spans spaces, and keeps out every other writer. Recall, model calls and the
    analysis of a long text belong before or after it. A nested one is a savepoint.
    """
    outer = open_write.get()
    token = open_write.set(write := outer or Write())
    locked_before = write.locked_spaces.copy()
    try:
        with write_lock(wait, is_shared=subject is not None):
            if not outer:
                schema.refuse_if_upgraded()
            if subject:
                _lock_space(write, space_key(subject))
            yield
    except BaseException:
        write.locked_spaces = locked_before  # Rolling back to a savepoint frees the rows that were locked since.
        raise
    finally:
        open_write.reset(token)
    if outer:
        return
    if write.has_deleted:
        _erase_or_postpone()
    for follow_up in write.follow_ups:
        follow_up()


def space_key(subject: Model) -> int:
    return int(subject.pk if isinstance(subject, Space) else subject.serializable_value("space"))


def _lock_space(write: Write, space_id: int) -> None:
    """Lock a space's row. Only a member finds it, so nobody else can write, whichever way they came."""
    if space_id not in write.locked_spaces:
        if not Space.objects.select_for_update(no_key=True).filter(pk=space_id).order_by().values_list("pk"):
            raise SpaceDeletedError(_("This space has been deleted."))
        write.locked_spaces.add(space_id)


def after_write(follow_up: Callable[[], object]) -> None:
    """Run slow work once the outermost write transaction has committed and given up the lock."""
    write = open_write.get()
    assert write, "There is no write transaction to follow."
    write.follow_ups.append(follow_up)


def erase_after_write() -> None:
    """Have the text that the open transaction deletes taken out of the database's files, before its service returns."""
    deletion = open_deletion.get()
    if deletion and not deletion.needs_erasure:
        return
    erasure.mark_due()
    if write := open_write.get():
        write.has_deleted = True


@receiver(post_delete, sender=Space)
@receiver(post_delete, sender=Thread)
@receiver(post_delete, sender=settings.AUTH_USER_MODEL)
def _erase_with_owner(**_signal: Any) -> None:
    """Erase the names of these rows, and all that is deleted with them."""
    erase_after_write()


@contextmanager
def erasing_once() -> Iterator[None]:
    """Erase only at the end of a deletion in batches, since each erasure rewrites the whole database file."""
    token = open_deletion.set(deletion := Deletion())
    try:
        yield
    finally:
        open_deletion.reset(token)
        if deletion.has_deleted:
            _erase_or_postpone()


@contextmanager
def without_erasure() -> Iterator[None]:
    """Spare the rewrite of the file, for a deletion of words that are still stored elsewhere."""
    token = open_deletion.set(Deletion(needs_erasure=False))
    try:
        yield
    finally:
        open_deletion.reset(token)


def _erase_or_postpone() -> None:
    if deletion := open_deletion.get():
        deletion.has_deleted = True
    else:
        erasure.erase()


def writes(service: Callable[P, T]) -> Callable[P, T]:
    """Run a service in `write_transaction` of its first argument."""
    first = next(iter(inspect.signature(service).parameters))

    @wraps(service)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        subject: Any = args[0] if args else kwargs[first]
        with write_transaction(subject):
            return service(*args, **kwargs)

    return wrapper
