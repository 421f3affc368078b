"""Indexes and unindexes a source in batches, since a long one would hold the write lock for seconds.

A source's text commits whole, together with a backlog row that stays until its index is in step. Answers that
were stored before answers were searchable wait here too.
"""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from spaces.lib.batches import SMALLEST, batch_size, in_batches, paced
from spaces.lib.spans import Span
from spaces.models import IndexBacklog, Record
from spaces.search.index import writer
from spaces.transactions import after_write, write_transaction

ABANDONED_AFTER = timedelta(seconds=30)
ANSWERS_AT_ONCE = 500
ANSWER_BATCH = 150_000
# Each batch rewrites the common terms' rows, which is most of what a removal costs, so its batches are larger.
REMOVAL_BATCHES_JOINED = 2


def batch_spans(spans: list[Span]) -> list[list[Span]]:
    return list(in_batches(spans, lambda span: span[1] - span[0]))


def schedule(record: Record) -> None:
    """Bring a source's index in step once the open transaction has committed."""
    IndexBacklog(record=record).save()
    after_write(lambda: _catch_up(record.pk))


def _catch_up(record_id: int) -> None:
    """Add the passages that a source lacks or, if it has left search, remove those that it has."""
    if not (record := Record.objects.select_related("current").filter(pk=record_id, backlog__isnull=False).first()):
        return
    if not record.is_live:
        unindex(record)
    stored = _list_indexed_starts(record)
    for spans in batch_spans([span for span in writer.split_record(record) if span[0] not in stored]):
        passages = writer.build_passages(record, spans)
        with write_transaction(record):
            if not _note_progress(record):
                return
            stored = _list_indexed_starts(record)  # Another process may be at it too.
            writer.add([passage for passage in passages if passage.start not in stored])
    with write_transaction(record):
        IndexBacklog.objects.filter(record=record, record__is_live=record.is_live).delete()


def unindex(record: Record) -> None:
    """Remove a source's passages. It is left in the backlog, so a deletion that is cut off does not lose them."""
    rows = list(record.passages.values_list("pk", F("end") - F("start")))
    size = batch_size(REMOVAL_BATCHES_JOINED * sum(length for _pk, length in rows))
    for batch in in_batches(rows, lambda row: row[1], size):
        with write_transaction(record):
            if not _note_progress(record):
                return
            writer.remove(record.passages.filter(pk__in=[pk for pk, _length in batch]))


def _note_progress(record: Record) -> bool:
    """Note that a source is being worked on, unless it has been deleted, or has left or rejoined search, meanwhile."""
    if is_unchanged := Record.objects.filter(pk=record.pk, is_live=record.is_live).exists():
        IndexBacklog(record=record).save()
    return is_unchanged


def _list_indexed_starts(record: Record) -> set[int]:
    return set(record.passages.values_list("start", flat=True))


def finish_abandoned() -> None:
    left = IndexBacklog.objects.filter(touched_at__lt=timezone.now() - ABANDONED_AFTER, record__space__is_deleted=False)
    if IndexBacklog.objects.exists():  # With its joins, SQLite would go through every record to find none.
        paced(_steps(left, SMALLEST))


def finish(backlog: QuerySet[IndexBacklog]) -> None:
    list(_steps(backlog, ANSWER_BATCH))


def _steps(backlog: QuerySet[IndexBacklog], size: int) -> Iterator[None]:
    answers = backlog.filter(record__kind=Record.Kind.ANSWER)
    while newest := answers.select_related("record").order_by("-pk").first():
        yield from _index_answers(answers.filter(record__space=newest.record.space_id).order_by("-pk"), size)
    for record_id in list(backlog.values_list("pk", flat=True)):
        _catch_up(record_id)
        yield


def _index_answers(backlog: QuerySet[IndexBacklog], size: int) -> Iterator[None]:
    """Index some of a space's answers, which an upgrade has left for later, and yield after each batch."""
    keys = list(backlog.values_list("pk", flat=True)[:ANSWERS_AT_ONCE])
    answers = list(Record.objects.filter(pk__in=keys).select_related("current"))
    for batch in in_batches(answers, lambda answer: len(answer.current.body), size):
        passages = [
            passage for answer in batch for passage in writer.build_passages(answer, writer.split_record(answer))
        ]
        with write_transaction(batch[0]):
            waiting = IndexBacklog.objects.filter(record__in=batch)
            # Another process may have indexed, extended or deleted one meanwhile.
            due = set(waiting.filter(record__passages=None).values_list("pk", flat=True))
            writer.add([passage for passage in passages if passage.record.pk in due])
            waiting.delete()
        yield
