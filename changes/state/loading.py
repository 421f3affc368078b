"""Loads changes with all that their states and their wording need, in one statement."""

from collections.abc import Collection, Iterator
from typing import Any

from changes.models import Change
from spaces.db.sql import Columns, among, fetch
from spaces.models import Record, Space, Thread, Version

# No recall shows these, and they take time to decode.
_UNSHOWN = ("aliases", "at", "created_at", "details")
_CHANGE = Columns(Change, "change")
_RECORD = Columns(Record, "record", deferred=_UNSHOWN)
_STATEMENT = Columns(Version, "statement", deferred=_UNSHOWN)
_TARGET = Columns(Version, "target", deferred=_UNSHOWN)
_TARGET_RECORD = Columns(Record, "target_record", deferred=_UNSHOWN)
_TARGET_THREAD = Columns(Thread, "target_thread")
_EVIDENCE = Columns(Record, "evidence", deferred=_UNSHOWN)
_EVIDENCE_THREAD = Columns(Thread, "evidence_thread")
_CHANGES = f"""
    SELECT {_CHANGE}, {_RECORD}, {_STATEMENT}, {_TARGET}, {_TARGET_RECORD}, {_TARGET_THREAD}, {_EVIDENCE},
        {_EVIDENCE_THREAD}
    FROM changes_change change
    JOIN spaces_record record ON record.id = change.record_id
    JOIN spaces_version statement ON statement.id = record.current_id
    JOIN spaces_version target ON target.id = change.target_id
    JOIN spaces_record target_record ON target_record.id = target.record_id
    LEFT JOIN spaces_thread target_thread ON target_thread.id = target_record.thread_id
    LEFT JOIN spaces_record evidence ON evidence.id = change.evidence_id
    LEFT JOIN spaces_thread evidence_thread ON evidence_thread.id = evidence.thread_id
    WHERE {among("change.record_id", "keys")}"""
_HAS_CHANGES = "SELECT 1 FROM changes_change WHERE space_id = %(space)s AND status = 'accepted' LIMIT 1"


def has_changes(space: Space) -> bool:
    """Whether any change is confirmed. Without one, a recall has nothing to look for beside its hits."""
    return bool(fetch(_HAS_CHANGES, space=space.pk))


def load_changes(space: Space, keys: Collection[int]) -> list[Change]:
    """Return changes by key: also another's private one, which may cover a memory. Its state then hides its text."""
    return [_build_change(space, iter(row)) for row in fetch(_CHANGES, keys=list(keys))]


def _build_change(space: Space, row: Iterator[Any]) -> Change:
    change = _CHANGE.require(row)
    change.space = space
    change.record = _RECORD.require(row)
    change.record.current = _STATEMENT.require(row)
    change.target = _TARGET.require(row)
    change.target.record = _TARGET_RECORD.require(row)
    change.target.record.thread = _TARGET_THREAD.take(row)
    change.evidence = _EVIDENCE.take(row)
    if change.evidence:
        change.evidence.thread = _EVIDENCE_THREAD.take(row)
    return change
