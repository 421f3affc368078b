"""The one record of what has been compiled, by an agent or by the model, and so of what is left."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Length

from knowledge.models import CompiledRange, Source
from spaces import visibility
from spaces.db.lists import any_of
from spaces.lib.spans import Span, merge_spans
from spaces.models import Record, Space, Thread
from spaces.transactions import writes

# These have their memory or their change already.
SETTLED_CHANNELS = (Source.Channel.SUBMISSION, Source.Channel.EXPLANATION, Source.Channel.EXCERPT)
OWN_RANGES = CompiledRange.objects.filter(record=OuterRef("pk"))
IS_LEFT = ~Exists(OWN_RANGES.filter(is_whole=True))
DONE = Coalesce(Subquery(OWN_RANGES.values("record").annotate(sum=Sum(F("end") - F("start"))).values("sum")), 0)


class Range(NamedTuple):
    record_id: int
    start: int
    end: int


@dataclass(frozen=True)
class Material:
    """What is to be compiled: one source, one conversation, or else the whole space."""

    space: Space
    source: Record | None = None
    thread: Thread | None = None
    until: datetime | None = None  # What was stored later is left out.

    @property
    def sources(self) -> QuerySet[Record]:
        if self.source:
            return self.stored.filter(pk=self.source.pk)
        live = self.stored.filter(kind=Record.Kind.SOURCE, is_live=True).exclude(source__channel__in=SETTLED_CHANNELS)
        return live.none() if self.thread else live

    @property
    def messages(self) -> QuerySet[Record]:
        """The user's own. An assistant's answer is no evidence for a memory."""
        if self.source or visibility.hides_kind(self.space, Record.Kind.MESSAGE):
            return self.stored.none()
        said = self.stored.filter(visibility.is_visible("", chat_recall=True), kind=Record.Kind.MESSAGE)
        return said.filter(thread=self.thread) if self.thread else said

    @property
    def stored(self) -> QuerySet[Record]:
        return self.space.records.filter(Q(current__created_at__lte=self.until) if self.until else Q())


@dataclass(frozen=True)
class Left:
    """The characters that are not compiled yet, in each source and each conversation that has any."""

    sources: list[int]
    conversations: list[int]

    @property
    def lengths(self) -> list[int]:
        return self.sources + self.conversations

    @property
    def characters(self) -> int:
        return sum(self.lengths)

    def parts(self, size: int) -> int:
        """A low estimate, since a part ends at a break in the text."""
        return sum(ceil(length / size) for length in self.lengths)


@dataclass(frozen=True)
class Tally:
    done: int
    total: int


@dataclass(frozen=True)
class Progress:
    sources: Tally
    conversations: Tally
    left: Left


def count_left(material: Material) -> Left:
    sources = material.sources.filter(IS_LEFT).values_list(F("source__length") - DONE, flat=True)
    threads = material.messages.filter(IS_LEFT).values("thread").annotate(left=Sum(Length("current__body") - DONE))
    return Left(list(sources), [row["left"] for row in threads])


def measure_progress(space: Space) -> Progress:
    left = count_left(material := Material(space))
    sources = material.sources.count()
    conversations = material.messages.values("thread").distinct().count()
    return Progress(
        Tally(sources - len(left.sources), sources), Tally(conversations - len(left.conversations), conversations), left
    )


def find_compiled(record_ids: Iterable[int]) -> set[int]:
    whole = CompiledRange.objects.filter(record__in=any_of(list(record_ids)), is_whole=True)
    return set(whole.values_list("record", flat=True))


def group_by_record(ranges: Iterable[Range]) -> defaultdict[int, list[Span]]:
    spans = defaultdict(list)
    for record_id, start, end in ranges:
        spans[record_id].append((start, end))
    return spans


def list_ranges(record_ids: Iterable[int]) -> list[Range]:
    rows = CompiledRange.objects.filter(record__in=any_of(list(record_ids))).values_list("record", "start", "end")
    return [Range(*row) for row in rows]


@writes
def mark_done(space: Space, ranges: list[Range]) -> None:
    ids = list({each.record_id for each in ranges})
    spans = group_by_record([*ranges, *list_ranges(ids)])
    CompiledRange.objects.filter(record__in=any_of(ids)).delete()
    CompiledRange.objects.bulk_create(
        CompiledRange(record_id=pk, start=start, end=end, is_whole=(start, end) == (0, length))
        for pk, length in space.records.filter(pk__in=any_of(ids)).values_list("pk", Length("current__body"))
        for start, end in merge_spans(spans[pk])
    )


@writes
def reopen(record: Record) -> None:
    """Let a record that is compiled to its end be compiled afresh."""
    record.compiled_ranges.filter(is_whole=True).delete()


@writes
def carry_over(old: Record, new: Record) -> None:
    """Count as compiled in a note what was so under its old name, if its text is the same."""
    if (ranges := list_ranges([old.pk])) and old.current.body == new.current.body:
        mark_done(new.space, [each._replace(record_id=new.pk) for each in ranges])
