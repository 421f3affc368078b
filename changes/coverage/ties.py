"""Finds the records that a shown passage is tied to, since a change to any of those bears on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models.functions import Length

from spaces.db.sql import among, fetch
from spaces.lib.sentences import split_clauses
from spaces.lib.spans import Span
from spaces.models import Record, Version

QUOTE_END = 40  # characters; a quote can straddle two passages
LEAST_CLAUSE = 16  # bytes; a shorter one may stand elsewhere by chance
# A record's key, and the passage of it that matters, or None for all.
Tie = tuple[int, Span | None]

_CITATIONS = """
    spaces_version version CROSS JOIN spaces_citation citation
    WHERE version.record_id = record.id AND citation.version_id = version.id AND (
        EXISTS (SELECT 1 FROM changes_cover WHERE record_id = citation.owner_id)
        OR EXISTS (SELECT 1 FROM changes_change WHERE record_id = citation.owner_id)
    )"""
_IS_EARLIER_TEXT = f"record.replaced_by_id IS NOT NULL AND {among('record.replaced_by_id', 'records')}"
# Only keys come of it, so it needs no rule of privacy: their covers and changes are read with one.
_LINKS = f"""
    SELECT record.id, 'cites', citation.owner_id, citation.start, citation."end", ''
    FROM spaces_record record CROSS JOIN {_CITATIONS} AND {among("record.id", "records")}
    UNION ALL
    SELECT record.replaced_by_id, 'cites earlier', citation.owner_id, 0, 0, citation.quote
    FROM spaces_record record CROSS JOIN {_CITATIONS} AND {_IS_EARLIER_TEXT}
    UNION ALL
    SELECT record.replaced_by_id, 'covered earlier', record.id, cover.start, cover."end",
        substr(version.body, cover.start + 1, cover."end" - cover.start)
    FROM spaces_record record CROSS JOIN changes_cover cover CROSS JOIN spaces_version version
    WHERE {_IS_EARLIER_TEXT} AND cover.record_id = record.id AND cover."end" IS NOT NULL
        AND version.id = record.current_id
    UNION ALL
    SELECT citation.owner_id, 'original', version.record_id, citation.start, citation."end", ''
    FROM spaces_citation citation JOIN spaces_version version ON version.id = citation.version_id
    WHERE {among("citation.owner_id", "records")}"""


class ShownPassage(NamedTuple):
    """A passage of a source or a message that a result shows."""

    version: Version
    start: int
    end: int
    text: str
    quoted_by: Record | None = None


class _Link(NamedTuple):
    """How another record is linked to a source or a message."""

    how: str
    record_id: int
    start: int
    end: int
    text: str


def find_ties(groups: Sequence[Sequence[ShownPassage]]) -> list[list[Tie]]:
    """For each group of passages, return those passages, what cites them, and the messages that they came from."""
    records = {each.version.record_id for group in groups for each in group}
    links = defaultdict(list)
    for shown_id, *link in fetch(_LINKS, records=records) if records else ():
        links[shown_id].append(_Link(*link))
    ties = [[tie for each in group for tie in _follow_links(each, links[each.version.record_id])] for group in groups]
    return [sorted(own, key=lambda tie: tie[0]) for own in ties]


def _follow_links(shown: ShownPassage, links: list[_Link]) -> Iterator[Tie]:
    """An edited file is a new source, and what cites or covers its earlier text still bears on the same words in it."""
    yield shown.version.record_id, (shown.start, shown.end)
    for link in links:
        match link.how:
            case "cites" if link.start < shown.end and shown.start < link.end:
                yield link.record_id, None
            case "cites earlier" if _overlaps(link.text, shown.text):
                yield link.record_id, None
            case "covered earlier" if _overlaps(link.text, shown.text):
                yield link.record_id, (link.start, link.end)
            case "original":
                yield link.record_id, (link.start, link.end)
    if shown.version.has_sections:
        yield from _find_copied_messages(shown)


def _find_copied_messages(shown: ShownPassage) -> Iterator[Tie]:
    """The passages of messages that a passage of a saved conversation is a copy of."""
    ends = {
        each["message"]: each["end"] for each in shown.version.sections_at(shown.start, shown.end) if "message" in each
    }
    for pk, uuid, length in Record.objects.filter(uuid__in=ends).values_list("pk", "uuid", Length("current__body")):
        offset = find_message_offset(ends[str(uuid)], length)
        yield pk, (shown.start - offset, shown.end - offset)


def find_message_offset(section_end: int, length: int) -> int:
    """Where a message's text begins in a saved conversation. Its section ends with it and a blank line."""
    return section_end - len("\n\n") - length


def _overlaps(quote: str, passage: str) -> bool:
    """A passage may end at any clause, and without the mark that ends it."""
    clauses = [quote[start:end] for start, end in split_clauses(quote)]
    telling = [each for each in clauses if len(each.encode()) >= LEAST_CLAUSE or len(clauses) == 1]
    parts = [quote[:QUOTE_END], quote[-QUOTE_END:], *telling]
    return any(each in passage for each in parts) or passage in quote
