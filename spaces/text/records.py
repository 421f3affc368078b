"""Creates, revises and deletes citable text, with its index. Callers hold the transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from spaces.accounts import audit
from spaces.db import bulk
from spaces.models import Event, Passage, Record, Section, Space, Thread, Version
from spaces.models.actor import OWNER, Actor
from spaces.search.index import backlog, writer
from spaces.text import positions
from spaces.transactions import erase_after_write

UNVERSIONED_KINDS = (Record.Kind.MESSAGE, Record.Kind.ANSWER)


@dataclass(frozen=True)
class Draft:
    """An unsaved record with its first version, analysed for the index."""

    record: Record
    sections: list[Section]
    passages: list[Passage]
    is_partial: bool  # Of a long source, only the first batch is analysed.


def draft(
    space: Space,
    kind: str,
    title: str,
    body: str,
    *,
    details: dict[str, Any] | None = None,
    sections: Sequence[Mapping[str, Any]] = (),
    aliases: str = "",
    thread: Thread | None = None,
    at: datetime | None = None,
    is_live: bool = True,
    private_to: int | None = None,
) -> Draft:
    """Prepare a record. This is the slow part of saving one, so it is called before the write lock is taken.

    One in a conversation is as private as that is.
    """
    now = timezone.now()
    number = 0 if kind in UNVERSIONED_KINDS else 1
    details = {"has_sections": True} if sections else details
    version = bulk.build(Version, number=number, title=title, body=body, details=details, created_at=now)
    record = bulk.build(
        Record, space=space, kind=kind, thread=thread, current=version, at=at or now, is_live=is_live, aliases=aliases
    )
    record.private_to_id = thread.private_to_id if thread else private_to
    spans = writer.split_record(record, sections)
    first = backlog.batch_spans(spans)[0] if spans and kind == Record.Kind.SOURCE else spans
    rows = [
        Section(version=version, **{name: each[name] for name in Section.FIELDS if name in each}) for each in sections
    ]
    return Draft(record, rows, writer.build_passages(record, first), len(first) < len(spans))


def save(prepared: Draft) -> Record:
    save_all([prepared])
    return prepared.record


def save_all(drafts: Sequence[Draft]) -> None:
    records = [each.record for each in drafts]
    versions = [record.current for record in records]
    for record in records:
        record.current_id = 0
    positions.place_at_end(records)
    bulk.insert(records)
    for record, version in zip(records, versions, strict=True):
        version.record = record
    bulk.insert(versions)
    for record, version in zip(records, versions, strict=True):
        record.current = version
    first_version = Subquery(Version._base_manager.filter(record=OuterRef("pk")).values("pk"))
    Record._base_manager.filter(current_id=0).update(current=first_version)
    bulk.insert([section for each in drafts for section in each.sections])
    writer.add([passage for each in drafts for passage in each.passages])
    for each in drafts:
        if each.is_partial:
            backlog.schedule(each.record)


def release(drafts: Sequence[Draft]) -> None:
    """Let saved drafts be freed as soon as they are dropped.

    A record and its version point to each other, so old batches would pile up until Python's rare full collection.
    """
    for each in drafts:
        del each.record.current._state.fields_cache["record"]


def revise(record: Record, title: str, body: str, details: dict[str, Any] | None = None) -> Version:
    number = record.current.number + 1
    record.current = Version.objects.create(record=record, number=number, title=title, body=body, details=details)
    record.at = record.at if record.thread_id else record.current.created_at
    record.save()
    writer.refresh(record)
    return record.current


def set_aliases(record: Record, aliases: str) -> None:
    """Change the further name by which a source or a message is found."""
    if aliases != record.aliases:
        record.aliases = aliases
        record.save(update_fields=["aliases"])
        writer.refresh_opening(record)


def set_date(record: Record, at: datetime) -> None:
    """Give a source its own date, in search and on the timeline."""
    record.at = at
    record.save(update_fields=["at"])
    Event.objects.filter(version__record=record, action=Event.Action.ADDED).update(at=at)


def set_live(record: Record, is_live: bool) -> None:
    record.is_live = is_live
    record.save(update_fields=["is_live"])


def set_private_to(record: Record, user_id: int | None) -> None:
    """Share a record or make it one person's, which moves it to another partition."""
    writer.remove(record.passages.all())
    record.private_to_id = user_id
    record.save(update_fields=["private_to"])
    writer.refresh(record)


def log(record: Record, action: Event.Action, actor: Actor = OWNER) -> None:
    log_all([record], action, actor)


def log_all(records: Sequence[Record], action: Event.Action, actor: Actor) -> None:
    """Add an event for each record to the timeline, and to the audit. A source stands there on its own date."""
    events = [
        bulk.build(Event, space_id=each.space_id, version=each.current, kind=each.kind, action=action, **actor.fields)
        for each in records
    ]
    for event, record in zip(events, records, strict=True):
        if action == Event.Action.ADDED and record.kind == Record.Kind.SOURCE:
            event.at = record.at
    bulk.insert(events)
    for event in events:
        audit.note_event(event)


def find_proposer(record: Record) -> Actor | None:
    event = Event.objects.filter(version__record=record, action=Event.Action.PROPOSED).first()
    return event.actor if event else None


def find_confirmer(record: Record) -> Actor | None:
    """Who last confirmed a record."""
    confirmations = Event.objects.filter(version__record=record, kind=record.kind, action=Event.Action.CONFIRMED)
    return event.actor if (event := confirmations.last()) else None


def find_decision_in_host(record: Record) -> Event | None:
    """Return the last decision on a record, if the person made it by a reply in an agent's host."""
    actions = [Event.Action.CONFIRMED, Event.Action.ARCHIVED, Event.Action.REOPENED]
    last = Event.objects.filter(version__record=record, kind=record.kind, action__in=actions).last()
    return last if last and last.actor.kind == Actor.Kind.OWNER and last.actor.name else None


def delete(records: QuerySet[Record]) -> None:
    writer.remove(Passage.objects.filter(record__in=records))
    count, _by_model = records.delete()
    if count:
        erase_after_write()
