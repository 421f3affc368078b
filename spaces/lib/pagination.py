"""Newest-first paging by (time, id), which stays correct while rows are added."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder

M = TypeVar("M")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Page(Generic[M]):
    rows: list[M]
    time_field: str
    has_more: bool

    def __iter__(self) -> Iterator[M]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def position(self, row: M) -> tuple[datetime, int]:
        time, pk = attrgetter(self.time_field.replace("__", "."), "pk")(row)
        return time, pk

    @property
    def next_before(self) -> str | None:
        if not self.has_more:
            return None
        time, pk = self.position(self.rows[-1])
        microseconds = (time - EPOCH) // MICROSECOND
        return f"{microseconds}_{_obfuscated(pk, microseconds)}"

    def first(self, count: int) -> "Page[M]":
        return Page(self.rows[:count], self.time_field, self.has_more or count < len(self.rows))


def paginate(rows: QuerySet[Any, M], time_field: str, before: str | None, size: int) -> Page[M]:
    if before:
        time, pk = parse_cursor(before)
        rows = rows.filter(Q(**{f"{time_field}__lt": time}) | Q(pk__lt=pk), **{f"{time_field}__lte": time})
    found = list(rows.order_by(f"-{time_field}", "-pk")[: size + 1])
    return Page(found, time_field, has_more=False).first(size)


def parse_cursor(cursor: str) -> tuple[datetime, int]:
    try:
        microseconds, pk = map(int, cursor.split("_"))
        return EPOCH + microseconds * MICROSECOND, _obfuscated(pk, microseconds)
    except (ValueError, OverflowError) as error:
        raise AppError(_("That page marker is not valid. Start again from the first page.")) from error


def _obfuscated(pk: int, microseconds: int) -> int:
    """Scramble a key for a cursor, or unscramble it.

    Keys count across spaces, so a bare one would tell an agent how much the others hold.
    """
    secret = settings.SECRET_KEY if settings.HAS_LASTING_KEY else data_folder().access_token()
    mask = salted_hmac("cursor", str(microseconds), secret, algorithm="sha256").digest()
    return (pk ^ int.from_bytes(mask)) % 2**63
