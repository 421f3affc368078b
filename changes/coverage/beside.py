"""Finds the changes that must go along with raw material.

A source is never withheld, nor a quote of one. But where a retired statement rests on it, the change comes too.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import F, Q
from django.db.models.functions import Length, Substr

from changes.models import Change, Cover, in_force
from changes.state.states import (
    ChangeState,
    changes_touching,
    covered_passages,
    distinct_changes,
    has_changes,
    resolve_superseded,
)
from spaces import quotes
from spaces.lib import acting
from spaces.lib.sentences import outside, sentences
from spaces.lib.spans import Span
from spaces.models import Citation, Record, Space, Version
from spaces.search.hits import Hit

QUOTE_END = 40  # characters; a quote can straddle two passages
OPENING = 2_000  # characters in which a source's title may have been found
# A record's key, and the passage of it that matters, or None for all.
Tie = tuple[int, Span | None]


class ShownPassage(NamedTuple):
    """A passage of a source or a message that a result shows."""

    version: Version
    start: int
    end: int
    text: str


def changes_beside(space: Space, hits: list[Hit], as_of: datetime | None) -> dict[int, list[ChangeState]]:
    """The changes to show beside each hit, by its position."""
    if not hits or hits[0].record.kind == Record.Kind.MESSAGE or not space.changes.exists():
        return {}
    return dict(enumerate(changes_on(space, with_titles(shown_by(hits)), as_of)))


def shown_by(hits: list[Hit]) -> list[list[ShownPassage]]:
    """For each hit, its own passage if it is a source's, or else its quotes."""
    if all(hit.record.kind == Record.Kind.SOURCE for hit in hits):
        return [[ShownPassage(hit.record.current, hit.start, hit.end, hit.text)] for hit in hits]
    citations = list(quotes.evidence().filter(owner__in=[hit.record.pk for hit in hits]))
    return [quoted(each for each in citations if each.owner_id == hit.record.pk) for hit in hits]


def quoted(citations: Iterable[Citation]) -> list[ShownPassage]:
    return [ShownPassage(each.version, each.start, each.end, each.quote) for each in citations]


def with_titles(groups: list[list[ShownPassage]]) -> list[list[ShownPassage]]:
    """Add the passage that a source's title was taken from, since the title is shown with every part of it."""
    titled = {each.version.pk: each.version for group in groups for each in group if each.version.title}
    titles = {}
    for pk, opening in Version.objects.filter(pk__in=titled).values_list("pk", Substr("body", 1, OPENING)):
        if (start := opening.find(title := titled[pk].title.rstrip("…"))) >= 0:
            titles[pk] = ShownPassage(titled[pk], start, start + len(title), title)
    return [[*group, *(titles[each.version.pk] for each in group if each.version.pk in titles)] for group in groups]


def has_retired_title(space: Space, source: Version) -> bool:
    _start, *title = with_titles([[ShownPassage(source, 0, 0, "")]])[0]
    return bool(title and changes_on(space, [title])[0])


def changes_on(
    space: Space, groups: list[list[ShownPassage]], as_of: datetime | None = None
) -> list[list[ChangeState]]:
    """For each group of passages, the changes that have retired what they say."""
    ties = find_ties(groups)
    ids = {pk for group in ties for pk, _span in group}
    covered = covered_passages(space, ids, as_of)
    # A change's own evidence is out of date once that change is superseded.
    citing = list(Change.objects.filter(in_force(as_of), pk__in=ids).values_list("pk", flat=True))
    later = {pk: [last] for pk, last in resolve_superseded(space, citing, as_of).items() if last.change.pk != pk}
    return [
        distinct_changes(each for pk, span in group for each in later.get(pk) or changes_touching(covered, pk, span))
        for group in ties
    ]


def find_ties(groups: Sequence[Sequence[ShownPassage]]) -> list[list[Tie]]:
    """For each group of passages: those passages, what cites them, and the messages that they were copied from."""
    records = {each.version.record_id for group in groups for each in group}
    relevant = Citation.objects.filter(Q(owner__covers__isnull=False) | Q(owner__kind=Record.Kind.CHANGE))
    cited = set(relevant.filter(version__record__in=records).values_list("owner", "version__record", "start", "end"))
    # An edited file is a new source, and what cites its earlier text still bears on the same words in it.
    earlier = relevant.filter(version__record__replaced_by__in=records)
    carried = set(earlier.values_list("owner", "version__record__replaced_by", "quote"))
    marked = marks_on_earlier_texts(records)
    excerpted = Citation.objects.filter(owner__in=records if acting.person() else ())
    originals = set(excerpted.values_list("owner", "version__record", "start", "end"))

    def ties(shown: ShownPassage) -> Iterator[Tie]:
        own = shown.version.record_id
        yield own, (shown.start, shown.end)
        yield from ((pk, None) for pk, of, start, end in cited if of == own and start < shown.end and shown.start < end)
        yield from ((pk, None) for pk, of, quote in carried if of == own and overlaps(quote, shown.text))
        yield from ((pk, span) for pk, span, of, words in marked if of == own and words in shown.text)
        yield from ((pk, (start, end)) for excerpt, pk, start, end in originals if excerpt == own)
        yield from copied_messages(shown)

    return [sorted((tie for shown in group for tie in ties(shown)), key=lambda tie: tie[0]) for group in groups]


def marks_on_earlier_texts(records: set[int]) -> list[tuple[int, Span, int, str]]:
    """The covered passages of sources' earlier texts: the record, the span, the record that replaced it, the words."""
    covers = Cover.objects.filter(record__replaced_by__in=records, end__isnull=False)
    words = Substr("record__current__body", F("start") + 1, F("end") - F("start"))
    rows = covers.values_list("record", "start", "end", "record__replaced_by", words)
    return [(pk, (start, end), latest, text) for pk, start, end, latest, text in rows]


def copied_messages(shown: ShownPassage) -> Iterator[Tie]:
    """The passages of messages that a passage of a saved conversation is a copy of."""
    ends = {
        each["message"]: each["end"] for each in shown.version.sections_at(shown.start, shown.end) if "message" in each
    }
    for pk, uuid, length in Record.objects.filter(uuid__in=ends).values_list("pk", "uuid", Length("current__body")):
        offset = message_offset(ends[str(uuid)], length)
        yield pk, (shown.start - offset, shown.end - offset)


def message_offset(section_end: int, length: int) -> int:
    """Where a message's text begins in a saved conversation. Its section ends with it and a blank line."""
    return section_end - len("\n\n") - length


def overlaps(quote: str, passage: str) -> bool:
    return quote[:QUOTE_END] in passage or quote[-QUOTE_END:] in passage or passage in quote


def untouched(space: Space, passages: list[ShownPassage]) -> list[list[Span]]:
    """For each passage, the spans of it that no change bears on. A sentence that one touches is left out whole."""
    if not has_changes(space):
        return [[(each.start, each.end)] for each in passages]
    found = zip(passages, changes_on(space, [[each] for each in passages]), strict=True)
    return [untouched_sentences(space, each) if changes else [(each.start, each.end)] for each, changes in found]


def untouched_sentences(space: Space, passage: ShownPassage) -> list[Span]:
    version, offset, _end, text = passage
    spans = sentences(text)
    groups = [[ShownPassage(version, offset + start, offset + end, text[start:end])] for start, end in spans]
    touched = [span for span, changes in zip(spans, changes_on(space, groups), strict=True) if changes]
    return [(offset + start, offset + end) for start, end in outside(text, touched)]
