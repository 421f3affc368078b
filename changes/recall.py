"""The one recall. Pages, replies and tools all come through here, so none can forget a correction."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from spaces.models import Space
from spaces.search.engine import Hit, search


@dataclass(frozen=True)
class Recalled:
    hits: list[Hit]


def recall(space: Space, kind: str, query: str, limit: int, as_of: datetime | None = None) -> Recalled:
    return Recalled(search(space, kind, query, limit, Q(record__is_live=True)))
