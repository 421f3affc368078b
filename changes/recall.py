"""The recall of current records. Pages, replies, hooks and tools all come through here, so none can forget a change."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.db.models import Q

from changes.coverage.beside import find_changes_beside
from changes.coverage.windows import find_uncovered_windows
from changes.models import Change, in_force
from changes.state.conditions import IS_CURRENT
from changes.state.lines import find_covers_in_force
from changes.state.remainder import find_covered_unseen
from changes.state.states import (
    ChangeState,
    deduplicate_changes,
    find_current_changes,
    get_states,
    list_changes,
    resolve_superseded,
)
from spaces.models import Passage, Record, Space
from spaces.search.engine import Search
from spaces.search.hits import Hit
from spaces.search.query import Query
from spaces.search.query.time.periods import Period
from spaces.search.scope import EVERYTHING, Scope

__all__ = ["CHANGES", "Recall", "Recalled", "recall"]

CHANGES = 6


class Recall(Search):
    """A search that leaves out what a change in force has retired, before it cuts to the limit."""

    def __init__(self, space: Space, query: Query | str) -> None:
        super().__init__(space, query, IS_CURRENT)

    def find_all(self, kinds: Collection[str], limit: int, scope: Scope = EVERYTHING) -> dict[str, list[Hit]]:
        found = super().find_all(kinds, limit, scope)
        if messages := found.get(Record.Kind.MESSAGE):
            found[Record.Kind.MESSAGE] = self._cut_out_covers(messages, limit, scope)
        return found

    def find_changes(self, limit: int = CHANGES, as_of: datetime | None = None) -> list[ChangeState]:
        """Return the changes in force, found by the old wording or the new, and any that held at a time it names."""
        if self.query.filters and not self.query.text:  # The newest changes have nothing to do with a filter.
            return []
        wanted = limit
        while True:
            keys = self._find_change_keys(wanted, as_of)
            holding = resolve_superseded(self.space, keys, as_of)
            period = self.query.period if keys and not as_of else None
            then = _find_held_during(self.space, keys, period) if period else []
            found = deduplicate_changes(each for each in [*then, *holding.values()] if not each.says_nothing)
            if len(found) >= limit or len(keys) < wanted:
                return found[:limit]
            wanted *= 4

    def _find_change_keys(self, limit: int, as_of: datetime | None) -> list[int]:
        if self.query.text:
            return [*self.find_keys(Record.Kind.CHANGE, limit, Scope(as_of=as_of)), *self._find_unseen(limit, as_of)]
        newest = self.space.changes.filter(in_force(as_of)).order_by("-created_at", "-pk")
        return list(newest.values_list("pk", flat=True)[:limit])

    def _find_unseen(self, limit: int, as_of: datetime | None) -> list[int]:
        """Another person's private change cannot be searched, so it is found by the memory whose rest it gives."""
        if not (covered := find_covered_unseen(self.space)):
            return []
        keys = Search(self.space, self.query).find_keys(Record.Kind.MEMORY, limit, Scope(as_of=as_of, records=covered))
        return [each.change.pk for each in find_current_changes(self.space, keys, as_of).values()]

    def _cut_out_covers(self, hits: list[Hit], limit: int, scope: Scope) -> list[Hit]:
        """Cut the covered passages out of messages. One that matched only there gives up its place to another."""
        while True:
            covers = find_covers_in_force([hit.record.pk for hit in hits], scope.as_of)
            windows = {
                hit.passage_id: find_uncovered_windows(hit, covers.get(hit.record.pk, []), self.query) for hit in hits
            }
            kept = [window for own in windows.values() for window in own]
            spent = {key for key, own in windows.items() if not own}
            if not spent or len(kept) >= limit:
                return kept[:limit]
            scope = replace(scope, except_passages=scope.except_passages | spent)
            wanted = limit + len(scope.except_passages)
            hits = super().find_all([Record.Kind.MESSAGE], wanted, scope)[Record.Kind.MESSAGE]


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
    """Recall the current records of one kind, with the changes that go beside them or match the query.

    `among` is a condition on passages, which only their records pass. With `once`, a source gives one passage.
    """
    scope = Scope(as_of=as_of, one_per_source=once)
    if among:
        passages = Passage.objects.filter(among, record__space=space, record__kind=kind)
        scope = replace(scope, records=frozenset(passages.values_list("record", flat=True)))
    search = Recall(space, query)
    hits = search.find(kind, limit, scope)
    beside = find_changes_beside(space, hits, as_of)
    shown = [change for group in beside.values() for change in group]
    return Recalled(hits, deduplicate_changes([*shown, *search.find_changes(as_of=as_of)]), beside, search.query)


def _find_held_during(space: Space, change_ids: list[int], period: Period) -> list[ChangeState]:
    """Return the changes, of these and the rest of their lines, that were true in a period and have given way since."""
    targets = space.changes.filter(pk__in=change_ids).values("target__record")
    line = list_changes(space).filter(in_force(), target__record__in=targets).order_by("effective_at", "pk")
    begun = get_states(line.filter(Q(effective_at__lt=period.end) | Q(kind=Change.Kind.CORRECTION)))
    superseded = [each for each in begun if each.state == Change.State.SUPERSEDED]
    return [each for each in superseded if each.position.held_until and each.position.held_until > period.start]
