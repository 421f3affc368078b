"""Writes the audit. Callers hold the transaction. Without accounts there is none, and private rows leave no trace."""

from typing import Any

from spaces.lib import acting
from spaces.models import AuditEntry, Event, Record, Space

UNAUDITED = (Event.Action.ADDED, Event.Action.PROPOSED)


def note(space: Space | None, action: str, **fields: Any) -> None:
    if acting.person():
        AuditEntry.objects.create(space=space, action=action, **fields)


def note_event(event: Event) -> None:
    if acting.person() and event.action not in UNAUDITED and not (record := event.version.record).private_to_id:
        note(event.space, event.action, kind=event.kind, item=record.uuid)


def note_deletion(record: Record) -> None:
    if acting.person() and not record.private_to_id:
        note(record.space, AuditEntry.Action.DELETED, kind=record.kind, item=record.uuid)
