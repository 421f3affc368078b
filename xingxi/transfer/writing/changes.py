"""Writes changes, each as it would stand had it been proposed and decided here."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone

from changes.coverage.covers import RecordSpan, cover, find_superseded
from changes.models import Change
from changes.services import TARGET_KINDS, check_evidence
from knowledge.memories import CITABLE_KINDS
from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.models import Event, Record, Status, Version
from spaces.quotes import Quote, cite
from spaces.review.gate import ACTIONS
from spaces.text import records
from spaces.transactions import write_transaction
from xingxi.transfer import contents
from xingxi.transfer.contents import Revision
from xingxi.transfer.writing.build import Build


@dataclass(frozen=True)
class ChangeDraft:
    given: contents.Change
    row: Change
    draft: records.Draft
    quote: Quote | None


def write_changes(build: Build, changes: Sequence[contents.Change]) -> None:
    prepared = []
    for given in changes:
        with build.leaving_out(item := contents.label("change", given.id, given.title)):
            prepared.append(_prepare(build, given, item))
    build.identify("change", [(each.given.id, each.draft) for each in prepared])
    for each in prepared:
        _save(build, each)


def _prepare(build: Build, given: contents.Change, item: str) -> ChangeDraft:
    record = build.records.get(given.target_id)
    if not record or record.kind not in TARGET_KINDS:
        raise AppError(f"Its target {given.target_id} is no memory, user's message or summary item of this space.")
    validation.check_text(given.body, "The new statement", limits.CHANGE_TEXT, required=False)
    target = _find_target_version(record, given.target_revision)
    quote = _find_evidence(build, given, item)
    status = given.status
    has_started = given.effective_at <= timezone.now()
    if status == Status.ACCEPTED and not quote and not has_started:
        status = Status.PENDING
    if status == Status.ACCEPTED and target != record.current:
        build.note(item, "Its target was edited since. It keeps that out of recall, and waits in review.")
    title = build.shortened(item, "title", given.title, limits.CHANGE_TITLE) or limits.derive_title(given.body)
    text = Revision(1, title, given.body, given.at) if quote else Revision(1, "", "", given.at)
    draft = build.draft(Record.Kind.CHANGE, text, is_live=status == Status.ACCEPTED)
    is_in_doubt = not quote or target != record.current
    row = Change(
        record=draft.record,
        space=build.space,
        kind=given.kind,
        status=status,
        target=target or record.current,
        evidence=quote.version.record if quote else None,
        effective_at=given.effective_at,
        has_started=has_started,
        needs_decision=status == Status.PENDING or (status == Status.ACCEPTED and is_in_doubt),
        created_at=given.at,
    )
    return ChangeDraft(given, row, draft, quote)


def _find_target_version(record: Record, number: int) -> Version | None:
    """The version of that number, if it is known. While the current one says the same, a change is not stale."""
    current = record.current
    if record.kind == Record.Kind.MESSAGE or number == current.number:
        return current
    version = record.versions.filter(number=number).first()
    return current if version and (version.title, version.body) == (current.title, current.body) else version


def _find_evidence(build: Build, given: contents.Change, item: str) -> Quote | None:
    """A change's quote. Without one it is as if its evidence had been deleted, which erases its text."""
    if given.evidence:
        with build.leaving_out(item, f"Its text “{given.body}” was left out, for want of evidence"):
            quote = build.quote(given.evidence, CITABLE_KINDS, limits.CHANGE_TEXT)
            check_evidence(build.space, quote)
            return quote
    return None


def _save(build: Build, change: ChangeDraft) -> None:
    row = change.row
    given = change.given
    target = RecordSpan(change.row.target.record)
    with write_transaction(None):
        superseded = find_superseded(target) if row.status == Status.ACCEPTED else []
        row.record = records.save(change.draft)
        row.save(force_insert=True)
        cite(row.record, filter(None, [change.quote]))
        cover(row, [target, *superseded])
        build.event(row.record.current, Event.Action.PROPOSED, given.at).save()
        if row.status != Status.PENDING:
            build.event(row.record.current, ACTIONS[Status(row.status)], given.decided_at).save()
