"""Finds the changes that must go along with raw material.

A source is never withheld, nor a quote of one. But where a retired statement rests on it, the change comes too.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.utils import timezone

from changes.coverage.ties import ShownPassage, find_ties
from changes.state.conditions import IN_FORCE
from changes.state.loading import has_changes
from changes.state.states import (
    ChangeState,
    deduplicate_changes,
    find_covered_passages,
    resolve_superseded,
    select_changes_touching,
)
from spaces.db.sql import Columns, among, fetch
from spaces.lib.sentences import find_spans_outside, split_sentences
from spaces.lib.spans import Span
from spaces.models import Citation, Record, Space, Version
from spaces.models.privacy import fetch_in_sight, in_sight_sql
from spaces.search.hits import Hit

OPENING = 2_000  # characters in which a source's title may have been found

_VERSION = Columns(Version, "version", deferred=["body", "created_at"])
_QUOTES = f"""
    SELECT citation.owner_id, citation.start, citation."end", citation.quote, {_VERSION}
    FROM spaces_citation citation
    JOIN spaces_version version ON version.id = citation.version_id
    JOIN spaces_record record ON record.id = version.record_id
    WHERE {among("citation.owner_id", "owners")} AND {in_sight_sql("record")} ORDER BY citation.id"""
_OPENINGS = f"SELECT id, substr(body, 1, {OPENING}) FROM spaces_version WHERE {among('id', 'keys')}"
_IN_FORCE_AMONG = f"""
    SELECT record.id FROM changes_change change JOIN spaces_record record ON record.id = change.record_id
    WHERE {among("change.record_id", "keys")} AND {IN_FORCE} AND {in_sight_sql("record")}"""


def find_changes_beside(space: Space, hits: list[Hit], as_of: datetime | None) -> dict[int, list[ChangeState]]:
    """The changes to show beside each hit, by its position."""
    if not hits or hits[0].record.kind == Record.Kind.MESSAGE or not has_changes(space):
        return {}
    return dict(enumerate(find_changes_on(space, add_title_changes(_list_shown_records(hits)), as_of)))


def _list_shown_records(hits: list[Hit]) -> list[list[ShownPassage]]:
    """For each hit, its own passage if it is a source's, or else its quotes."""
    if all(hit.record.kind == Record.Kind.SOURCE for hit in hits):
        return [[ShownPassage(hit.record.current, hit.start, hit.end, hit.text)] for hit in hits]
    owners = {hit.record.pk: hit.record for hit in hits}
    quotes = defaultdict(list)
    for owner, start, end, text, *version in fetch_in_sight(_QUOTES, owners=list(owners)):
        quotes[owner].append(ShownPassage(_VERSION.require(iter(version)), start, end, text, owners[owner]))
    return [quotes[hit.record.pk] for hit in hits]


def find_quoted(citations: Iterable[Citation]) -> list[ShownPassage]:
    return [ShownPassage(each.version, each.start, each.end, each.quote, each.owner) for each in citations]


def add_title_changes(groups: list[list[ShownPassage]]) -> list[list[ShownPassage]]:
    """Add the passage that a source's title was taken from, since the title is shown with every part of it."""
    titled = {each.version.pk: each.version for group in groups for each in group if each.version.title}
    titles = {}
    for pk, opening in fetch(_OPENINGS, keys=titled) if titled else ():
        if (start := opening.find(title := titled[pk].title.rstrip("…"))) >= 0:
            titles[pk] = ShownPassage(titled[pk], start, start + len(title), title)
    return [[*group, *(titles[each.version.pk] for each in group if each.version.pk in titles)] for group in groups]


def has_retired_title(space: Space, source: Version) -> bool:
    _start, *title = add_title_changes([[ShownPassage(source, 0, 0, "")]])[0]
    return bool(title and find_changes_on(space, [title])[0])


def find_changes_on(
    space: Space, groups: list[list[ShownPassage]], as_of: datetime | None = None
) -> list[list[ChangeState]]:
    """For each group of passages, the changes that have retired what they say."""
    ties = find_ties(groups)
    ids = {pk for group in ties for pk, _span in group}
    covered = find_covered_passages(space, ids, as_of)
    # A change's own evidence is out of date once that change is superseded.
    citing = [key for (key,) in fetch_in_sight(_IN_FORCE_AMONG, keys=ids, as_of=as_of, now=timezone.now())]
    later = {pk: last for pk, last in resolve_superseded(space, citing, as_of).items() if last.change.pk != pk}

    def list_changes(group: list[ShownPassage], key: int, span: Span | None) -> list[ChangeState]:
        if key not in later:
            return select_changes_touching(covered, key, span)
        return [] if _was_weighed_against(group, later[key]) else [later[key]]

    return [
        deduplicate_changes(each for tie in own for each in list_changes(group, *tie))
        for group, own in zip(groups, ties, strict=True)
    ]


def _was_weighed_against(quotes: list[ShownPassage], later: ChangeState) -> bool:
    """A memory that was made of a superseded change's evidence afterwards keeps what still holds of that."""
    owner = quotes[0].quoted_by
    return bool(owner and owner.kind == Record.Kind.MEMORY and owner.at > later.change.created_at)


def untouched(space: Space, passages: list[ShownPassage]) -> list[list[Span]]:
    """For each passage, the spans of it that no change bears on. A sentence that one touches is left out whole."""
    if not has_changes(space):
        return [[(each.start, each.end)] for each in passages]
    found = zip(passages, find_changes_on(space, [[each] for each in passages]), strict=True)
    return [_untouched_sentences(space, each) if changes else [(each.start, each.end)] for each, changes in found]


def _untouched_sentences(space: Space, passage: ShownPassage) -> list[Span]:
    version, offset, text = passage.version, passage.start, passage.text
    spans = split_sentences(text)
    groups = [[ShownPassage(version, offset + start, offset + end, text[start:end])] for start, end in spans]
    touched = [span for span, changes in zip(spans, find_changes_on(space, groups), strict=True) if changes]
    return [(offset + start, offset + end) for start, end in find_spans_outside(text, touched)]
