"""Gives records their positions in their threads. Callers hold the transaction."""

from collections.abc import Sequence

from django.db.models import OuterRef, Subquery

from spaces.db import bulk
from spaces.db.lists import any_of
from spaces.models import Record, Thread


def place_at_end(records: Sequence[Record]) -> None:
    """Number records after the last of their threads, in this order, without saving them."""
    placed = [(record.thread.pk, record) for record in records if record.thread]
    if not placed:
        return
    last = _find_last_positions({thread_id for thread_id, _record in placed})
    for thread_id, record in placed:
        record.position = last.get(thread_id, 0) + 1
        last[thread_id] = record.position


def move_to_end(thread: Thread, keys: Sequence[int]) -> None:
    """Make these stored records the thread's last, in this order."""
    moved = [Record(pk=key, thread=thread) for key in keys]
    place_at_end(moved)
    bulk.update(moved, ["position"])


def _find_last_positions(thread_ids: set[int]) -> dict[int, int]:
    last = Record._base_manager.filter(thread=OuterRef("pk")).order_by("-position").values("position")[:1]
    rows = Thread._base_manager.filter(pk__in=any_of(thread_ids)).values_list("pk", Subquery(last))
    return {thread_id: position or 0 for thread_id, position in rows}
