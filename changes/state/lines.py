"""Orders the changes that cover one statement: which came before, and which holds now."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from changes.models import Change
from changes.state.conditions import COVERS_IN_FORCE
from spaces.db.sql import among, read_time
from spaces.lib.spans import Span
from spaces.models.privacy import fetch_in_sight, in_sight_sql


class CoverRow(NamedTuple):
    """A cover, with what orders its change among others."""

    effective_at: datetime
    change_id: int
    created_at: datetime
    kind: str
    record_id: int
    start: int
    end: int | None

    @classmethod
    def of_target(cls, change: Change) -> "CoverRow":
        head = (change.effective_at, change.pk, change.created_at, change.kind)
        return cls(*head, change.target.record_id, change.start, change.end)

    def touches(self, span: Span | None) -> bool:
        return self.end is None or span is None or (self.start < span[1] and span[0] < self.end)

    def covers_most_of(self, span: Span) -> bool:
        return self.end is None or 2 * (min(self.end, span[1]) - max(self.start, span[0])) > span[1] - span[0]


_COVERS = f"""
    SELECT change.effective_at, cover.change_id, change.created_at, change.kind, record.id, cover.start, cover."end"
    FROM spaces_record record CROSS JOIN {COVERS_IN_FORCE}
        AND {among("record.id", "records")} AND {in_sight_sql("record")}
    ORDER BY cover.id"""


def find_covers_in_force(record_ids: Collection[int], as_of: datetime | None = None) -> dict[int, list[CoverRow]]:
    """Return the covers of those of the records that have any, by record."""
    rows = fetch_in_sight(_COVERS, records=list(record_ids), as_of=as_of, now=timezone.now()) if record_ids else ()
    found = defaultdict(list)
    for effective_at, change_id, created_at, *rest in rows:
        row = CoverRow(read_time(effective_at), change_id, read_time(created_at), *rest)
        found[row.record_id].append(row)
    return dict(found)


def pick_latest(rows: Iterable[CoverRow]) -> CoverRow | None:
    """The cover whose change holds.

    Between changes of fact, that is the one that took effect last, in whatever order they were written. Between it
    and a correction or conflict, it is the one that came into force last, so that a backdated change still counts.
    """
    by_kind = {row.kind: row for row in sorted(rows, key=lambda row: row[:2])}
    return max(by_kind.values(), key=lambda row: (max(row.effective_at, row.created_at), row.change_id), default=None)


class Position(NamedTuple):
    """Where a change is in the line of those in force on its statement."""

    predecessor: int | None  # whose statement it replaced, if not the target's own
    successor: int | None  # which holds instead of it
    held_until: datetime | None  # if it was true until a later change of fact
    corrects: bool  # It holds from the same time as its predecessor, which was therefore never true.


def locate_in_line(change: Change, rows: list[CoverRow]) -> Position:
    """Place a change among the covers of its target. Those on another passage of a message are another line."""
    own = CoverRow.of_target(change)
    span = _find_span(change, rows)
    line = [row for row in rows if row.covers_most_of(span)]
    others = [row for row in line if row.change_id != change.pk]
    later = [row for row in others if pick_latest([row, own]) is row]
    # A conflict settles nothing, and a change to a whole message need not be about this sentence of it.
    earlier = [row for row in others if row not in later and row.kind != Change.Kind.CONFLICT]
    before = pick_latest(row for row in earlier if row.end or not own.end)
    latest = pick_latest(line)
    after = min(later, key=lambda row: row.effective_at, default=None)
    was_true = after and after.kind == Change.Kind.CHANGE and after.effective_at != own.effective_at
    return Position(
        before.change_id if before else None,
        latest.change_id if latest and latest.change_id != change.pk else None,
        after.effective_at if after and was_true else None,
        bool(before and before.kind == own.kind == Change.Kind.CHANGE and before.effective_at == own.effective_at),
    )


def _find_span(change: Change, rows: list[CoverRow]) -> Span:
    """Return a change's passage in the text that the covers are on, since those follow each edit."""
    is_edited = change.target_id != change.target.record.current_id
    moved = [(row.start, row.end) for row in rows if row.change_id == change.pk and row.end] if is_edited else []
    return min(moved, default=change.span)
