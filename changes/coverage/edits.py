"""Keeps the covers on a memory's parts in their places when it is edited."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from changes.coverage.claims import find_clauses_about
from spaces.lib.clauses import has_same_words
from spaces.lib.sentences import find_spans_outside
from spaces.lib.spans import Span
from spaces.models import Record, Status

WORD = re.compile(r"[一-鿿]|[^\W一-鿿]+")


def follow_edit(record: Record, before: str) -> set[int]:
    """Move a record's covers to its edited text. Return the confirmed changes that it met."""
    after = record.current.body
    edited = set()
    covers = list(record.covers.select_related("change"))
    for cover in covers:
        words = before[cover.start : cover.end]
        if cover.end:
            cover.start, cover.end = _move((cover.start, cover.end), before, after)
        is_untouched = cover.end and has_same_words(after[cover.start : cover.end], words)
        if cover.change.status == Status.ACCEPTED and not is_untouched:
            edited.add(cover.change_id)
    # Two of one change may have come to start at one place.
    kept = {(each.change_id, each.start): each for each in sorted(covers, key=lambda each: each.end or len(after))}
    record.covers.exclude(pk__in=[each.pk for each in kept.values()]).delete()
    record.covers.bulk_update(kept.values(), ["start", "end"])
    return edited


def _move(span: Span, before: str, after: str) -> Span:
    """Return where a passage is now: at its own words, or else between the words that stood around it."""
    words = before[slice(*span)]
    if before.count(words) == after.count(words) == 1:
        return after.index(words), after.index(words) + len(words)
    pairs = list(_pair_words(before, after))
    low = max((new.end() for old, new in pairs if old.end() <= span[0]), default=0)
    high = min((new.start() for old, new in pairs if old.start() >= span[1]), default=len(after))
    # The edit may have added other clauses there.
    clauses = find_clauses_about(after[low:high], words) or find_spans_outside(after[low:high], [])
    return (low + clauses[0][0], low + clauses[-1][1]) if clauses else (len(after), len(after))


def _pair_words(before: str, after: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Yield each word that an edit has left, where it was and where it is."""
    old, new = (list(WORD.finditer(text)) for text in (before, after))
    matcher = SequenceMatcher(None, [each[0].lower() for each in old], [each[0].lower() for each in new])
    for first, second, size in matcher.get_matching_blocks():
        yield from zip(old[first : first + size], new[second : second + size], strict=True)
