"""The lists that pages show."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from changes.models import is_covered
from knowledge.models import Memory, Source
from spaces.models import Citation, Record, Space, Status, Version
from spaces.search.filtering import find_with_all_words

FIRST_FEW = 30


def list_library(space: Space, *, status: str = Status.ACCEPTED, kind: str = "", query: str = "") -> QuerySet[Memory]:
    """Memories by status and kind. With a query, `is_exact` says of each whether it has the words as typed."""
    memories = Memory.objects.of(space).filter(status=status)
    if kind:
        memories = memories.filter(kind=kind)
    if query:
        matches = find_with_all_words(space, Record.Kind.MEMORY, query)
        is_exact = Q(pk__in=matches.passages(near=False).values("record"))
        memories = memories.filter(pk__in=matches.passages().values("record")).annotate(is_exact=is_exact)
    return memories


def list_notes(space: Space, query: str = "") -> QuerySet[Source]:
    """The live notes, or those that have a passage with all the words of a query."""
    found = Source.objects.of(space).live_notes().without_text()
    if query:
        found = found.filter(pk__in=find_with_all_words(space, Record.Kind.SOURCE, query).passages().values("record"))
    return found


def filter_as_of(memories: QuerySet[Memory], time: datetime) -> QuerySet[Memory]:
    """The memories that had been written by a time, and that no change had retired by then."""
    written = Version.objects.filter(record=OuterRef("pk"), created_at__lte=time)
    return memories.filter(Exists(written), ~is_covered("pk", time))


@dataclass(frozen=True)
class FirstFew:
    """The first of some memories, for a page that lists them in passing."""

    memories: list[Memory]
    others: int

    def __bool__(self) -> bool:
        return bool(self.memories)


def take_first_few(memories: QuerySet[Memory]) -> FirstFew:
    shown = list(memories[:FIRST_FEW])
    return FirstFew(shown, memories.count() - FIRST_FEW if len(shown) == FIRST_FEW else 0)


def list_sources(space: Space) -> QuerySet[Source]:
    citations = Citation.objects.filter(version=OuterRef("record__current")).values("version")
    count = Coalesce(Subquery(citations.annotate(count=Count("pk")).values("count")), 0)
    return Source.objects.of(space).without_text().annotate(citation_count=count)
