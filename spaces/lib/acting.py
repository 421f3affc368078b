"""The person for whom the running code acts. Every query of a space's rows is cut down to what they may see.

A door sets the person: a request, a socket, a tool call, a command or a job. Code that has none sees only the spaces
that have no members, which is all of them until accounts are turned on.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import BooleanField, Expression, Field, IntegerField

__all__ = [
    "AUTHOR",
    "IS_NOBODY",
    "IS_UNRESTRICTED",
    "PERSON",
    "Person",
    "acting_as",
    "is_ordinary_member",
    "is_unrestricted",
    "may_see",
    "person",
    "person_id",
    "person_name",
    "shared_only",
    "unrestricted",
]


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    is_administrator: bool = False


@dataclass(frozen=True)
class ActingContext:
    person: Person | None = None
    has_own: bool = True
    is_unrestricted: bool = False


sight: ContextVar[ActingContext] = ContextVar("sight", default=ActingContext())  # noqa: B039  # It is frozen.


@contextmanager
def _enter_context(wanted: ActingContext) -> Iterator[None]:
    token = sight.set(wanted)
    try:
        yield
    finally:
        sight.reset(token)


def acting_as(who: Person | None) -> AbstractContextManager[None]:
    return _enter_context(ActingContext(who))


@contextmanager
def unrestricted() -> Iterator[None]:
    """Act as Xingxi itself, which sees every row and needs no role. Nothing read here may be shown to the person."""
    with _enter_context(replace(sight.get(), is_unrestricted=True)):
        yield


@contextmanager
def shared_only() -> Iterator[None]:
    """Leave out the person's own private rows too, for what is stored for all members or shown as theirs."""
    with _enter_context(ActingContext(person(), has_own=False)):
        yield


def person() -> Person | None:
    return sight.get().person


def person_id() -> int | None:
    return who.id if (who := person()) else None


def person_name() -> str:
    return who.name if (who := person()) else ""


def is_ordinary_member() -> bool:
    """Whether the person has no terminal on the server, so that a notice should name none of its commands or paths."""
    return bool((who := person()) and not who.is_administrator)


def is_unrestricted() -> bool:
    return sight.get().is_unrestricted


def may_see(private_to: int | None) -> bool:
    """Whether a row in hand may be seen. A query gets the same rule from its model's manager."""
    return private_to is None or private_to == author_id() or is_unrestricted()


def author_id() -> int:
    """The person whose private rows are in sight, or 0."""
    return (sight.get().has_own and person_id()) or 0


class _Current(Expression):
    """A fact about the acting person that is read when its query runs, so that a manager can keep its filter."""

    def __init__(self, read: Callable[[], int], output_field: "Field[Any, Any]") -> None:
        super().__init__(output_field)
        self.read = read

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self.read()]

    def get_group_by_cols(self) -> list[Any]:
        return []


PERSON = _Current(lambda: person_id() or 0, IntegerField())
AUTHOR = _Current(author_id, IntegerField())
IS_UNRESTRICTED = _Current(is_unrestricted, BooleanField())
IS_NOBODY = _Current(lambda: not person(), BooleanField())
