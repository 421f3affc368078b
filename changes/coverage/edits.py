"""Keeps the covers on a memory's parts in their places when it is edited."""

from difflib import SequenceMatcher

from spaces.lib.spans import Span
from spaces.models import Record, Status


def follow_edit(record: Record, before: str) -> set[int]:
    """Move a record's covers to its edited text. Return the confirmed changes that it met."""
    after = record.current.body
    edited = set()
    covers = list(record.covers.select_related("change"))
    for cover in covers:
        words = before[cover.start : cover.end]
        if cover.end:
            cover.start, cover.end = _move((cover.start, cover.end), before, after)
        if cover.change.status == Status.ACCEPTED and after[cover.start : cover.end] != words:
            edited.add(cover.change_id)
    # Two of one change may have come to start at one place.
    kept = {(each.change_id, each.start): each for each in sorted(covers, key=lambda each: each.end or len(after))}
    record.covers.exclude(pk__in=[each.pk for each in kept.values()]).delete()
    record.covers.bulk_update(kept.values(), ["start", "end"])
    return edited


def _move(span: Span, before: str, after: str) -> Span:
    """Return where a passage is now: at its own words, or else between the words that stood around it."""
    start, end = span
    words = before[start:end]
    if after.count(words) == 1:
        return after.index(words), after.index(words) + len(words)
    blocks = SequenceMatcher(None, before, after).get_matching_blocks()
    low = max((new + min(size, start - old) for old, new, size in blocks if old < start), default=0)
    high = min(new + max(end - old, 0) for old, new, size in blocks if old + size > end or not size)
    return (low, high) if low < high else (len(after), len(after))
