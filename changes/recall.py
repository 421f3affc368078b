"""The recall of one kind of record. Pages, replies and tools all come through here, so none can forget a correction."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from django.db.models import Exists, OuterRef, Q

from changes.coverage.beside import changes_beside
from changes.coverage.windows import uncovered_windows
from changes.models import Change, Cover, in_force
from changes.state.lines import covers_in_force
from changes.state.states import ChangeState, distinct_changes, get_states, list_changes, resolve_superseded
from spaces import visibility
from spaces.db.lists import any_of
from spaces.models import Record, Space
from spaces.search.engine import best_records, search
from spaces.search.hits import Hit
from spaces.search.query import Query
from spaces.search.query.time.periods import Period

__all__ = ["CHANGES", "Recalled", "current_hits", "is_covered", "recall", "recall_changes"]

CHANGES = 6


@dataclass(frozen=True)
class Recalled:
    hits: list[Hit]
    changes: list[ChangeState]
    # The changes that must be shown beside a hit, by its position.
    beside: dict[int, list[ChangeState]] = field(default_factory=dict)
    query: Query = field(default_factory=lambda: Query(""), compare=False)

    @property
    def rows(self) -> list[tuple[Hit, list[ChangeState]]]:
        return [(hit, self.beside.get(position, [])) for position, hit in enumerate(self.hits)]


def recall(
    space: Space,
    kind: str,
    query: Query | str,
    limit: int,
    as_of: datetime | None = None,
    among: Q | None = None,
    *,
    once: bool = False,
) -> Recalled:
    """Recall the current records of one kind, with the changes that bear on the query."""
    query = Query.of(query)
    hits = current_hits(space, kind, query, limit, as_of, among, once=once)
    along = changes_beside(space, hits, as_of)
    return Recalled(hits, with_changes_for(space, query, [along], as_of), along, query)


def with_changes_for(
    space: Space, query: Query, besides: list[dict[int, list[ChangeState]]], as_of: datetime | None
) -> list[ChangeState]:
    """The changes that go beside hits, followed by those that match the query itself."""
    shown = [change for each in besides for group in each.values() for change in group]
    return distinct_changes([*shown, *recall_changes(space, query, CHANGES, as_of)])


def current_hits(
    space: Space,
    kind: str,
    query: Query | str,
    limit: int,
    as_of: datetime | None = None,
    among: Q | None = None,
    *,
    once: bool = False,
) -> list[Hit]:
    """Search the confirmed, visible records of one kind that no change has retired.

    Switches and changes are applied before the cut to `limit`. `among` is a further condition on passages.
    """
    query = Query.of(query)
    if visibility.hides_kind(space, kind):
        return []
    allowed = is_current(kind, as_of) if as_of else is_current_now(kind)
    allowed = allowed & among if among else allowed
    if kind == Record.Kind.MESSAGE:
        return message_windows(space, query, limit, allowed, as_of)
    return search(space, kind, query, limit, allowed, once=once)


def message_windows(space: Space, query: Query, limit: int, allowed: Q, as_of: datetime | None) -> list[Hit]:
    """Search messages, and cut out their covered passages. One that matched only there gives up its place."""
    spent: list[int] = []
    while True:
        wanted, rest = limit + len(spent), allowed & ~Q(pk__in=any_of(spent)) if spent else allowed
        hits = search(space, Record.Kind.MESSAGE, query, wanted, rest)
        covers = covers_in_force([hit.record.pk for hit in hits], as_of)
        windows = [uncovered_windows(hit, covers.get(hit.record.pk, []), query) for hit in hits]
        kept = [window for own in windows for window in own]
        if all(windows) or len(kept) >= limit:
            return kept[:limit]
        spent += [hit.passage_id for hit, own in zip(hits, windows, strict=True) if not own]


@cache
def is_current_now(kind: str) -> Q:
    """`is_current` for the present. It is always the same object, so that search can keep its compiled SQL."""
    return is_current(kind, None)


def is_current(kind: str, as_of: datetime | None) -> Q:
    allowed = Q(record__is_live=True)
    if kind in visibility.CHAT_KINDS:
        allowed &= visibility.is_visible("record", chat_recall=True) & (Q(record__at__lte=as_of) if as_of else Q())
    is_withheld = _is_idle_explanation(as_of) if kind == Record.Kind.SOURCE else is_covered("record", as_of)
    return allowed & ~Q(is_withheld)


def _is_idle_explanation(as_of: datetime | None) -> Exists:
    """The condition that a source was typed to explain a change, and no change in force states it as fact."""
    stating = Change.objects.filter(in_force(as_of), evidence=OuterRef("pk")).exclude(kind=Change.Kind.CONFLICT)
    return Exists(Record.objects.filter(~Exists(stating), pk=OuterRef("record"), source__channel="explanation"))


def is_covered(record_path: str, as_of: datetime | None = None) -> Exists:
    """The condition that a change in force covers the whole of a record."""
    return Exists(Cover.objects.filter(in_force(as_of, "change__"), record=OuterRef(record_path), end=None))


def recall_changes(space: Space, query: Query | str, limit: int, as_of: datetime | None = None) -> list[ChangeState]:
    """The changes in force, found by the old wording or the new, and any that held at a time that the query names."""
    query, wanted = Query.of(query), limit
    while True:
        if query.text:
            ids = best_records(space, Record.Kind.CHANGE, query, wanted, in_force(as_of, "record__change__"))
        else:
            newest = space.changes.filter(in_force(as_of)).order_by("-created_at", "-pk")
            ids = list(newest.values_list("pk", flat=True)[:wanted])
        holding = resolve_superseded(space, ids, as_of)
        then = held_during(space, ids, query.period) if ids and query.period and not as_of else []
        found = [*then, *(holding[pk] for pk in ids if pk in holding)]
        found = distinct_changes(each for each in found if not each.is_hidden)
        if len(found) >= limit or len(ids) < wanted:
            return found[:limit]
        wanted *= 4


def held_during(space: Space, change_ids: list[int], period: Period) -> list[ChangeState]:
    """Of these changes and the rest of their lines, those that were true in a period and have given way since."""
    targets = space.changes.filter(pk__in=change_ids).values("target__record")
    line = list_changes(space).filter(in_force(), target__record__in=targets).order_by("effective_at")
    return [
        each
        for each in get_states(line.filter(Q(effective_at__lt=period.end) | Q(kind=Change.Kind.CORRECTION)))
        if each.state == Change.State.SUPERSEDED and (until := each.position.held_until) and until > period.start
    ]
