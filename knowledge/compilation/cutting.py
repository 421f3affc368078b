"""Cuts what is left into parts, newest first."""

from collections.abc import Iterable, Iterator
from heapq import merge

from django.db.models import QuerySet

from knowledge.compilation import parts
from knowledge.compilation.parts import HEADING_LENGTH, OMISSION, TURN_LENGTH, Part
from knowledge.sources import ledger
from knowledge.sources.ledger import IS_LEFT, Material, Range
from spaces.lib.sentences import split
from spaces.lib.spans import Span, merge_spans
from spaces.models import Record

ROWS_AT_A_TIME = 100


def cut_next_part(material: Material, size: int, taken: Iterable[Range] = (), *, most: int = 1) -> Part | None:
    """The newest part that is neither compiled nor taken, of at most `most` sources and conversations.

    One with nothing to show is marked as done on the way.
    """
    held = ledger.group_by_record(taken)
    while ranges := _choose_next_ranges(material, size, held, most):
        if (part := parts.load(material.space, ranges)).passages:
            return part
        ledger.mark_done(material.space, part.ranges)
    return None


def _choose_next_ranges(material: Material, size: int, held: dict[int, list[Span]], most: int) -> list[Range]:
    """The start of the newest item that is free. If that leaves room, the next ones join it for as long as they fit.

    Private and shared text never share a part, or a claim that cites only the one could repeat the other.
    """
    ranges = list[Range]()
    room = size
    authors = set()
    for rows, heading, author in _iterate_uncompiled(material):
        own, length = _fill_part(rows, size, heading, held)
        if not own:
            continue
        authors.add(author)
        if len(authors) > 1 or (room := room - length - HEADING_LENGTH) < 0:
            return ranges or own
        ranges += own
        if not (most := most - 1):
            break
    return ranges


def _iterate_uncompiled(material: Material) -> Iterator[tuple[QuerySet[Record], int, int | None]]:
    """The records of each source and conversation that is not done, its heading's length, and whose it is."""
    newest = [
        rows.filter(IS_LEFT)
        .order_by("-at", "-pk")
        .values_list("at", "pk", "thread", "private_to")
        .iterator(ROWS_AT_A_TIME)
        for rows in (material.sources, material.messages)
    ]
    threads = set()
    for _at, pk, thread_id, author in merge(*newest, reverse=True):
        if not thread_id:
            yield material.sources.filter(pk=pk), 0, author
        elif thread_id not in threads:
            threads.add(thread_id)
            yield material.messages.filter(IS_LEFT, thread=thread_id), TURN_LENGTH, author


def _fill_part(rows: QuerySet[Record], size: int, heading: int, held: dict[int, list[Span]]) -> tuple[list[Range], int]:
    """The first free ranges of some records that fit in a part, and the room that they take: all, if more is left.

    Only a text too long for any part is cut.
    """
    ranges = list[Range]()
    length = 0
    for pk, text in rows.order_by("position").values_list("pk", "current__body").iterator(ROWS_AT_A_TIME):
        done = [(start, end) for _pk, start, end in ledger.list_ranges([pk])]
        for gap in _find_gaps([*done, *held.get(pk, [])], len(text)):
            start, end = next(split(text, size - heading, *gap))
            if (length := length + end - start + (heading or len(OMISSION) * bool(ranges))) > size:
                return ranges, size
            ranges.append(Range(pk, start, end))
            if end < gap[1]:
                return ranges, size
    return ranges, length


def _find_gaps(spans: list[Span], length: int) -> Iterator[Span]:
    position = 0
    for start, end in [*merge_spans(spans), (length, length)]:
        if position < start:
            yield position, start
        position = end
