"""Deletes records, and whatever changes have kept of their words. The owner's corrections themselves stay."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet
from django.utils import timezone

from changes.coverage.answers import find_final_answers
from changes.coverage.covers import index_old_wording
from changes.coverage.repeats import sides_with_old
from changes.coverage.ties import find_message_offset
from changes.models import Change, Cover
from spaces.lib import acting
from spaces.models import Addition, Record, Section, Status
from spaces.search.query.terms import extract_required_terms
from spaces.text import records


@acting.unrestricted()
def delete_records(deleted: QuerySet[Record]) -> None:
    """Delete records, and what anyone's changes have kept of their words. The caller holds the transaction."""
    covers = Cover.objects.filter(record__in=deleted)
    affected = Change.objects.filter(Q(pk__in=covers.values("change")) | Q(evidence__in=deleted))
    if keys := list(affected.values_list("pk", flat=True)):
        records.delete(
            Record.objects.filter(pk__in=list(list_unconfirmed_changes(deleted).values_list("pk", flat=True)))
        )
        unshared = Change.objects.filter(evidence__in=deleted, target__record__private_to=None)
        records.delete(
            Record.objects.filter(pk__in=list(unshared.exclude(record__private_to=None).values_list("pk", flat=True)))
        )
        for cover in covers.filter(change__status=Status.ACCEPTED).select_related("record__current"):
            Cover.objects.bulk_create(
                [*_cover_surviving_sources(cover), *_cover_repeating_answers(cover)], ignore_conflicts=True
            )
        for target in deleted.filter(versions__targeted_by__isnull=False).distinct():
            _leave_placeholder(target)
        for change in Change.objects.filter(evidence__in=deleted):
            _erase_change_text(change)
    records.delete(deleted)
    for change in Change.objects.filter(pk__in=keys).select_related("target__record", "record__current"):
        _reindex_or_delete(change)


def list_unconfirmed_changes(targets: QuerySet[Record] | list[int]) -> QuerySet[Change]:
    """The pending and archived changes to some records, which are deleted with them."""
    return Change.objects.filter(target__record__in=targets).exclude(status=Status.ACCEPTED)


def _cover_surviving_sources(cover: Cover) -> Iterator[Cover]:
    """Covers for the passages that a record quotes or was saved as, so that these still come with the change."""
    if cover.record.kind == Record.Kind.MEMORY:
        cited = cover.record.citations.filter(version__record__kind=Record.Kind.SOURCE)
        for source_id, start, end in cited.values_list("version__record", "start", "end"):
            yield Cover(change_id=cover.change_id, record_id=source_id, start=start, end=end)
    elif cover.record.thread_id:
        length = len(cover.record.current.body)
        for source_id, end in Section.objects.filter(message=cover.record.uuid).values_list("version__record", "end"):
            offset = find_message_offset(end, length)
            span = {"start": offset + cover.start, "end": offset + (cover.end or length)}
            yield Cover(change_id=cover.change_id, record_id=source_id, **span)


def _cover_repeating_answers(cover: Cover) -> Iterator[Cover]:
    """Covers for the answers that were given a record and repeat it. Without its words, nothing else could tell."""
    old, new = map(
        extract_required_terms, (cover.record.current.body[cover.start : cover.end], cover.change.record.current.body)
    )
    replies = Record.objects.filter(message__reply__references__version__record=cover.record)
    prompts = Addition.objects.filter(version__record=cover.record, event__message__isnull=False)
    questions = list(prompts.values_list("event__message", flat=True))
    if cover.record.kind == Record.Kind.MESSAGE:
        questions.append(cover.record_id)
    answers = Record.objects.filter(pk__in=find_final_answers(questions))
    for pk, body in {row for given in (replies, answers) for row in given.values_list("pk", "current__body")}:
        if sides_with_old(extract_required_terms(body), old, new):
            yield Cover(change_id=cover.change_id, record_id=pk)


def _leave_placeholder(target: Record) -> None:
    """Point the changes to a record at an empty one, which keeps them in their line."""
    details = {"kind": target.kind}
    draft = records.draft(target.space, Record.Kind.DELETED, "", "", details=details, at=target.at, is_live=False)
    draft.record.private_to_id = target.private_to_id
    placeholder = records.save(draft)
    target.covers.update(record=placeholder)
    changes = Change.objects.filter(target__record=target)
    changes.exclude(evidence=None).update(needs_decision=False)  # None of them is stale any longer.
    changes.update(target=placeholder.current)


def _erase_change_text(change: Change) -> None:
    """Blank a change's text. An active change still hides its target, and a scheduled one goes back to pending."""
    change.record.versions.update(title="", body="")
    if change.status == Status.ACCEPTED and not change.has_started and change.effective_at > timezone.now():
        change.status = Status.PENDING
        records.set_live(change.record, False)
    change.needs_decision = change.status != Status.ARCHIVED
    change.save()


def _reindex_or_delete(change: Change) -> None:
    """Reindex a change after a deletion, or delete it if it has no text left and holds nothing back."""
    if change.evidence_id is None and not change.covers.exclude(record__kind=Record.Kind.DELETED).exists():
        placeholders = list(change.covers.values_list("record", flat=True))
        # It may still supersede an earlier change, which would otherwise return.
        if not Cover.objects.filter(record__in=placeholders).exclude(change=change).exists():
            records.delete(Record.objects.filter(pk__in=[change.pk, *placeholders]))
            return
        Change.objects.filter(pk=change.pk).update(needs_decision=False)
    index_old_wording(change)
