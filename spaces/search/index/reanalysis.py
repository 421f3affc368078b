"""Brings stored passages in line with what their text gives now.

A passage whose span is unchanged is rewritten in place. It keeps its key, its slot and its embedding, it never leaves
search, and only the lists of the terms that it gains or loses are touched.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest

from spaces.db import amending, bulk, postings
from spaces.db.lists import any_of
from spaces.lib.batches import in_batches
from spaces.lib.spans import Span
from spaces.models import IndexBacklog, Partition, Passage, Record, Thread
from spaces.search.index import analysis, writer
from spaces.search.index.writer import renumber_slots
from spaces.transactions import write_transaction

ANALYSED = ("outline", "heading", "words", "length")
# All that a record's passages follow from.
BASIS = ("pk", "kind", "current_id", "aliases", "is_live")


@dataclass
class Difference:
    rewritten: list[tuple[Passage, Passage]] = field(default_factory=list)  # as stored, and as it should be
    missing: list[Passage] = field(default_factory=list)
    surplus: list[Passage] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.rewritten or self.missing or self.surplus)


def redo(keys: list[int], size: int) -> Iterator[None]:
    """Analyse records again, and yield after each step of about `size` characters. It holds no lock in between."""
    while keys:
        found = list(in_use().filter(pk__in=any_of(keys)).select_related("current").order_by("pk"))
        keys = []
        for records, fresh, part in steps(found, size):
            if not bring_in_line(records, fresh, part):
                keys = [record.pk for record in found]
                break
            yield


def in_use() -> QuerySet[Record]:
    return Record.objects.filter(space__is_deleted=False)


def steps(records: list[Record], size: int) -> Iterator[tuple[list[Record], list[Passage], Q]]:
    """Records, their fresh passages, and which of the stored ones those replace. A long record takes several steps."""
    for batch in in_batches(records, lambda record: len(record.current.body), size):
        if len(batch) > 1:
            yield (
                batch,
                [each for record in batch for each in writer.build_passages(record, writer.split_record(record))],
                Q(),
            )
            continue
        parts: list[list[Span]] = list(in_batches(writer.split_record(batch[0]), lambda span: span[1] - span[0], size))
        for number, spans in enumerate(parts or [[]]):
            after = Q(start__gte=spans[0][0]) if number else Q()
            before = Q(start__lt=parts[number + 1][0][0]) if number + 1 < len(parts) else Q()
            yield batch, writer.build_passages(batch[0], spans), after & before


def bring_in_line(records: list[Record], fresh: list[Passage], part: Q) -> bool:
    """Store what differs. Return False, with nothing done, if a record has changed since it was analysed."""
    keys = any_of(record.pk for record in records)
    stored = Passage.objects.filter(part, record__in=keys)
    waiting = IndexBacklog.objects.filter(record__in=keys).values_list("pk", flat=True)
    if not _compare(stored.all(), fresh, set(waiting.all())):
        return True
    with write_transaction(None):
        basis = {tuple(getattr(record, name) for name in BASIS) for record in records}
        if basis != set(in_use().filter(pk__in=keys).values_list(*BASIS)):
            return False
        difference = _compare(stored, fresh, set(waiting))
        _rewrite(difference.rewritten)
        if difference.missing or difference.surplus:
            _replace(difference.surplus, difference.missing)
    return True


def _compare(stored: Iterable[Passage], fresh: list[Passage], waiting: set[int]) -> Difference:
    """What a record in the backlog lacks is left to the backlog."""
    wanted = {(each.record_id, each.start, each.end): each for each in fresh}
    difference = Difference()
    for old in stored:
        if not (new := wanted.pop((old.record_id, old.start, old.end), None)):
            difference.surplus.append(old)
        elif any(getattr(old, name) != getattr(new, name) for name in ANALYSED):
            difference.rewritten.append((old, new))
    difference.missing = [each for each in wanted.values() if each.record_id not in waiting]
    return difference


def _rewrite(pairs: list[tuple[Passage, Passage]]) -> None:
    former = {}
    for old, new in pairs:
        new.pk = old.pk
        former[old.pk] = old
    for partition, group in writer.group_by_partition(new for _old, new in pairs):
        gained: postings.TermLists = defaultdict(list)
        lost: postings.TermLists = defaultdict(list)
        for new in group:
            then, now = (analysis.index_terms(each.heading + each.words) for each in (former[new.pk], new))
            for term in then ^ now:
                (gained if term in now else lost)[term].append(new.pk)
        amending.amend(partition.pk, gained, lost)
        bulk.update(group, ANALYSED)
        growth = sum(new.length - former[new.pk].length for new in group)
        Partition.objects.filter(pk=partition.pk).update(total_length=Greatest(F("total_length") + growth, 0))


def _replace(surplus: list[Passage], missing: list[Passage]) -> None:
    """A new passage takes its thread's last slot, so a thread that has later ones is numbered again."""
    keys = {each.record_id for each in [*surplus, *missing]}
    messages = Record.objects.filter(kind=Record.Kind.MESSAGE)
    threads = any_of(set(messages.filter(pk__in=any_of(keys)).exclude(thread=None).values_list("thread", flat=True)))
    changed = messages.filter(pk__in=any_of(keys), thread=OuterRef("thread"), position__lte=OuterRef("position"))
    later = messages.filter(Exists(changed), thread__in=threads, passages__isnull=False)
    disordered = list(Thread.objects.filter(pk__in=later.values("thread")))
    writer.remove(Passage.objects.filter(pk__in=any_of(each.pk for each in surplus)))
    writer.add(missing)
    for thread in disordered:
        renumber_slots(thread)
