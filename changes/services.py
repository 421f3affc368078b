"""Proposing and deciding changes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from changes.coverage.covers import (
    COPY_KINDS,
    RecordSpan,
    carry_along_quotes,
    cover,
    cover_restated,
    index_old_wording,
)
from changes.coverage.edits import follow_edit
from changes.decisions import CHANGE_RULES, audit_retired_memories, check_may_decide
from changes.models import Change
from changes.state import states
from spaces import visibility
from spaces.accounts import roles
from spaces.lib import acting, limits, validation
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.lookup import find
from spaces.lib.spans import Span
from spaces.models import Event, Record, Role, Space, Status, Version
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote, cite
from spaces.review import gate
from spaces.text import records
from spaces.transactions import writes

__all__ = [
    "TARGET_KINDS",
    "Statement",
    "accept",
    "add_copies",
    "after_edit",
    "after_tagging",
    "archive",
    "carry",
    "check_evidence",
    "check_span",
    "check_target",
    "get_record",
    "propose",
    "reload_change",
]

TARGET_KINDS = (Record.Kind.MEMORY, Record.Kind.MESSAGE, Record.Kind.SUMMARY_ITEM)


@dataclass(frozen=True)
class Statement:
    kind: str
    title: str
    body: str
    effective_at: datetime | None = None


def continue_line(statement: Statement, earlier: Change | None) -> Statement:
    """To correct a change of fact says nothing against what was true before it, so it takes that one's place."""
    if statement.kind == Change.Kind.CORRECTION and earlier and earlier.kind == Change.Kind.CHANGE:
        return replace(statement, kind=Change.Kind.CHANGE, effective_at=earlier.effective_at)
    return statement


def get_record(space: Space, record_id: str | UUID) -> Record:
    return find(space.records.select_related("current", "thread"), record_id)


def check_target(space: Space, record: Record) -> None:
    """Refuse what no change can target. A line of changes can go on after its target is merged away or deleted."""
    is_statement = record.kind in TARGET_KINDS and record.is_live
    has_line = Change.objects.filter(target__record=record, status=Status.ACCEPTED)
    if record.space_id != space.pk or not (is_statement or has_line.exists()):
        raise NotFoundError(_("A change needs a confirmed memory, a user's message or a reviewed summary item."))


def _check_copy(space: Space, record: Record) -> None:
    if record.space_id != space.pk or record.kind not in COPY_KINDS:
        raise NotFoundError(_("A copy must be a memory, a message, an answer, a summary item or a source."))


def check_span(record: Record, passage: Span | None) -> RecordSpan:
    """Check a passage of a target or a copy."""
    if record.kind == Record.Kind.DELETED and passage:
        return RecordSpan(record, *passage)
    if passage and not 0 <= passage[0] < passage[1] <= len(record.current.body):
        raise AppError(_("That passage is not in the message."))
    return RecordSpan.of(record, passage)


def check_evidence(space: Space, quote: Quote) -> None:
    record = quote.version.record
    is_citable = record.space_id == space.pk and record.kind in (Record.Kind.SOURCE, Record.Kind.MESSAGE)
    if not is_citable or quote.version.speaker_at(quote.start, quote.end) == "assistant":
        raise AppError(_("A change must quote a source or the user's own words, never the assistant's."))
    validation.check_text(quote.text, _("The quote"), limits.CHANGE_TEXT)


@writes
def propose(
    space: Space,
    statement: Statement,
    target: Version,
    evidence: Quote,
    *,
    passage: Span | None = None,
    further: Iterable[Span] = (),
    actor: Actor = OWNER,
    revision: int | None = None,
    private_to: int | None = None,
) -> Change:
    """Save a pending change, or return the existing one that says the same.

    `passage` is the part that no longer stands, if not all, and `further` any others. `revision` is as it was read.
    A change to private text is private for good. One that only quotes some is so until its author shares it,
    as is one with `private_to`, which says whose private words the statement is.
    """
    body = validation.check_text(statement.body, _("The new statement"), limits.CHANGE_TEXT).strip()
    title = validation.check_line(statement.title, _("The title"), limits.CHANGE_TITLE, required=False)
    record = get_record(space, target.record.uuid)
    check_target(space, record)
    if not record.private_to_id:
        roles.require(space, Role.CONTRIBUTOR)
    check_evidence(space, evidence)
    gate.check_revision(target.number if revision is None else revision, record.current.number)
    if visibility.is_hidden(space, record, evidence.version.record):
        raise AppError(_("Recall is off for that conversation. Switch it on first."))
    old = check_span(record, passage)
    author = record.private_to_id or evidence.private_to or private_to
    place = {"target": target, "start": old.start, "end": old.end, "evidence": evidence.version.record}
    same = space.changes.filter(kind=statement.kind, **place)
    same = (
        same.filter(effective_at=statement.effective_at) if statement.effective_at else same.filter(needs_decision=True)
    )
    if existing := same.filter(record__current__body=body).exclude(status=Status.ARCHIVED).first():
        return existing
    # The title must not come from the target, whose words may be deleted one day.
    draft = records.draft(
        space, Record.Kind.CHANGE, title or limits.derive_title(body), body, is_live=False, private_to=author
    )
    change = space.changes.create(
        record=records.save(draft),
        kind=statement.kind,
        created_at=(now := _choose_creation_time(record)),
        effective_at=statement.effective_at or now,
        has_started=(statement.effective_at or now) <= now,
        **place,
    )
    cite(change.record, [evidence])
    cover(change, [old, *(check_span(record, span) for span in further)])
    records.log(change.record, Event.Action.PROPOSED, actor)
    return change


def _choose_creation_time(target: Record) -> datetime:
    """The present or, if the clock has been set back, the moment after the last change to a record was written."""
    last = target.covers.aggregate(last=Max("change__created_at"))["last"]
    now = timezone.now()
    return last + timedelta(microseconds=1) if last and last > now else now


def add_copies(change: Change, copies: Iterable[Record | RecordSpan]) -> None:
    if copies := list(copies):
        for record in (copy.record if isinstance(copy, RecordSpan) else copy for copy in copies):
            _check_copy(change.space, record)
            is_withheld_from_all = not record.private_to_id and record.kind != Record.Kind.SOURCE
            if change.is_private and is_withheld_from_all:  # No other reviewer will see it.
                roles.require(change, Role.REVIEWER)
        with carry_along_quotes(change), audit_retired_memories(change):
            cover(change, copies)
            if change.status == Status.ACCEPTED:
                cover_restated(change)


def reload_change(change: Change) -> Change:
    return states.get_change(change.space, change.record.uuid)


@writes
def accept(
    change: Change,
    copies: Iterable[Record | RecordSpan] = (),
    *,
    actor: Actor = OWNER,
    revision: int | None = None,
    was: str | None = None,
) -> None:
    """Confirm a pending change, or keep in force one that is in doubt. It covers `copies` besides its ticked ones."""
    change = gate.decide(CHANGE_RULES, change, Status.ACCEPTED, actor=actor, revision=revision, was=was)
    add_copies(change, copies)


def archive(change: Change, *, actor: Actor = OWNER, revision: int | None = None) -> None:
    """Reject or lift a change, which brings back its target and copies, unless a later one is in its line."""
    gate.decide(CHANGE_RULES, change, Status.ARCHIVED, actor=actor, revision=revision)


def undo(change: Change, *, actor: Actor = OWNER) -> None:
    gate.decide(CHANGE_RULES, change, Status.PENDING, actor=actor)


def set_status(change: Change, status: Status, action: Event.Action, *, actor: Actor = OWNER) -> None:
    gate.decide(CHANGE_RULES, change, status, actor=actor, action=action)


@writes
def carry(change: Change, *, actor: Actor = OWNER, revision: int | None = None) -> None:
    """Point a change at its target's current version."""
    change = reload_change(change)
    check_may_decide(change, actor)
    gate.check_revision(revision, change.target.record.current.number)
    _retarget(change)


def _retarget(change: Change) -> None:
    if moved := change.covers.filter(record=change.target.record_id).exclude(end=None).first():
        change.start, change.end = moved.start, moved.end
    change.target = change.target.record.current
    change.needs_decision = change.status == Status.PENDING or (change.needs_decision and not change.evidence_id)
    change.save()
    index_old_wording(change)


@acting.unrestricted()
def after_tagging(record: Record, before: Version) -> None:
    """Keep a record's changes as they were, once it has gained private tags. Those alter nothing that it says."""
    follow_edit(record, before.body)
    for change in states.list_changes(record.space).filter(target=before):
        _retarget(change)


@acting.unrestricted()
def after_edit(record: Record, settles: bool | None, *, before: str = "", actor: Actor = OWNER) -> None:
    """Update the confirmed changes that cover a record, whose text was `before` an edit.

    If `settles` is None, they stay in force and go stale. An edit settles no change to a part that it has left alone.
    """
    edited = follow_edit(record, before) if before else set()
    for change in states.list_changes(record.space).filter(covers__record=record, status=Status.ACCEPTED).distinct():
        is_settled = settles and (not before or change.pk in edited)
        if change.target.record_id != record.pk:
            if is_settled:
                change.covers.filter(record=record).delete()
            index_old_wording(change)
        elif settles is None:
            Change.objects.filter(pk=change.pk).update(needs_decision=True)
        else:
            (archive if is_settled else carry)(change, actor=actor)
