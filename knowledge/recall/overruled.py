"""Finds what the user said next of something that they overruled, so that a mistake never travels alone."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from changes.recall import Recall
from changes.state.states import ChangeState
from knowledge.memories.scope import list_same_repositories
from knowledge.recall.items import RecallItem
from knowledge.suggestions import corrections
from spaces.db.sql import among, fetch
from spaces.lib import limits
from spaces.models import Record, Space
from spaces.search.hits import Hit
from spaces.search.query import Query
from spaces.search.query.terms import extract_required_terms, is_telling
from spaces.search.scope import Scope
from spaces.text.outgoing import mask_hit

Kind = Record.Kind

# Of so many later messages, the first may point back with no more than "no". The others must name the subject.
FOLLOWING = 4
LIKEST = 10

_FOLLOWING = f"""
    SELECT item.id, item.kind, later.id, substr(version.body, 1, {corrections.READ})
    FROM spaces_record item
    JOIN spaces_record later ON later.thread_id = item.thread_id AND later.kind = 'message'
        AND later.position > item.position AND later.position <= (
            SELECT max(position) FROM (
                SELECT position FROM spaces_record
                WHERE thread_id = item.thread_id AND kind = 'message' AND position > item.position
                ORDER BY position LIMIT {FOLLOWING}
            ) nearest
        )
    JOIN spaces_version version ON version.id = later.current_id
    WHERE {among("item.id", "keys")} ORDER BY later.position"""
# A shared change quotes an excerpt, and that quotes the message.
_OBJECTIONS = f"""
    SELECT target.record_id, said.record_id, citation.start, citation."end"
    FROM changes_change change
    JOIN spaces_version target ON target.id = change.target_id
    JOIN spaces_citation citation ON citation.owner_id IN (change.record_id, change.evidence_id)
    JOIN spaces_version said ON said.id = citation.version_id
    WHERE change.space_id = %(space)s AND change.needs_decision AND change.status = 'pending'
        AND change.evidence_id IS NOT NULL AND {among("target.record_id", "keys")}
    ORDER BY change.created_at"""


def add_later_words(space: Space, items: list[RecallItem], as_of: datetime | None = None) -> None:
    """Give each turn the message that corrected it, and each memory the words of a change that waits for review."""
    turns = {item.record.pk: item.hit.text for item in items if item.record.kind in (Kind.MESSAGE, Kind.ANSWER)}
    memories = [item.record.pk for item in items if item.record.kind == Kind.MEMORY]
    corrected = _find_corrections(turns)
    said = _load_messages(space, set(corrected.values()), as_of)
    later = {key: said.get(message) for key, message in corrected.items()} | _find_objections(space, memories, as_of)
    for item in items:
        item.later = later.get(item.record.pk)


def list_later_reversals(space: Space, statement: RecallItem, scope: Scope) -> list[RecallItem]:
    """Return the messages of any conversation that go back on a statement which nobody confirmed, the latest first."""
    here = list_same_repositories(space, statement.repository) if statement.repository else None
    recall = Recall(space, Query(statement.hit.text[: limits.QUERY], by_meaning=False, is_literal=True))
    hits = recall.find(Kind.MESSAGE, LIKEST, replace(scope, repositories=here))
    later = sorted((hit for hit in hits if hit.record.at > statement.record.at), key=lambda hit: hit.record.at)
    return [RecallItem(hit) for hit in reversed(later) if corrections.goes_back_on(hit.text, statement.hit.text)]


def with_later_words(space: Space, changes: list[ChangeState], as_of: datetime | None = None) -> list[ChangeState]:
    """Return changes in force, each with the masked words of a further one that waits for review."""
    objections = _find_objections(space, [each.change.target.record_id for each in changes], as_of)
    later = {key: mask_hit(hit) for key, hit in objections.items()}
    return [replace(each, later=later.get(each.change.target.record_id)) for each in changes]


def _find_objections(space: Space, keys: list[int], as_of: datetime | None) -> dict[int, Hit]:
    """Return the words that a pending change of each of some records quotes."""
    rows = fetch(_OBJECTIONS, space=space.pk, keys=keys) if keys else []
    said = _load_messages(space, {row[1] for row in rows}, as_of)
    return {key: _cut_quote(said[message], start, end) for key, message, start, end in rows if message in said}


def hide_overruled_titles(items: Iterable[RecallItem]) -> None:
    """A conversation is named after its first prompt, which may be the very order that was taken back."""
    for item in items:
        said = Record.objects.filter(thread=item.record.thread_id, kind=Kind.MESSAGE).order_by("position")
        item.hides_title |= bool(_find_corrections(dict.fromkeys(said.values_list("pk", flat=True)[:1], item.title)))


def _find_corrections(texts: dict[int, str]) -> dict[int, int]:
    """Return the key of the message that overrules each of some turns, if one does."""
    found: dict[int, int] = {}
    followed = set()
    for key, kind, message, opening in fetch(_FOLLOWING, keys=list(texts)) if texts else ():
        is_next = key not in followed
        if corrections.is_correction(opening) or (is_next and corrections.is_update(opening)):
            points_back = is_next and (kind == Kind.ANSWER or corrections.may_take_back(opening, texts[key]))
            if points_back or _share_subject(texts[key], opening):
                found.setdefault(key, message)
        followed.add(key)
    return found


def _share_subject(first: str, second: str) -> bool:
    return any(map(is_telling, extract_required_terms(first) & extract_required_terms(second)))


def _load_messages(space: Space, keys: set[int], as_of: datetime | None) -> dict[int, Hit]:
    """Return those of some records that are the user's messages, and may be recalled."""
    scope = Scope(as_of=as_of, records=frozenset(keys))
    hits = Recall(space, "").find(Kind.MESSAGE, 2 * len(keys), scope) if keys else []
    return {hit.record.pk: hit for hit in reversed(hits)}


def _cut_quote(hit: Hit, start: int, end: int) -> Hit:
    is_inside = hit.start <= start and end <= hit.end and end - start < len(hit.text)
    return hit.within(start - hit.start, end - hit.start, "") if is_inside else hit
