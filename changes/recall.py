"""The one recall. Pages, replies and tools all come through here, so none can forget a correction."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from spaces.models import Record, Space
from spaces.search.engine import Hit, search

CHAT_KINDS = (Record.Kind.MESSAGE, Record.Kind.SUMMARY_ITEM)


@dataclass(frozen=True)
class Recalled:
    hits: list[Hit]


def recall(
    space: Space, kind: str, query: str, limit: int, as_of: datetime | None = None, among: Q | None = None
) -> Recalled:
    """`among` is a further condition on the passages."""
    allowed = Q(record__is_live=True) & (among or Q())
    if kind in CHAT_KINDS:
        if not space.chat_recall:
            return Recalled([])
        allowed &= Q(record__thread__recall_enabled=True) & (Q(record__at__lte=as_of) if as_of else Q())
    return Recalled(search(space, kind, query, limit, allowed))
