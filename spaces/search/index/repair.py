"""Checks that the index says what the text says, and mends it where it does not.

It is compared in a read snapshot, and mended in batches, so search and other writers go on throughout.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import F

from spaces.db import postings
from spaces.db.lists import any_of
from spaces.db.locking import read_snapshot
from spaces.lib import acting
from spaces.lib.batches import batch_size, in_batches
from spaces.models import IndexBacklog, Partition, Passage, Space
from spaces.search.index import analysis, backlog, reanalysis, rebuilding, writer
from spaces.transactions import write_transaction

# The postings that are held in memory at once while looking for the wrong terms.
POSTINGS_PER_PASS = 3_000_000


@dataclass
class Shortfall:
    """What a partition's postings and totals lack, against its passages. All are 0 when they agree."""

    checksum: int = 0
    passages: int = 0
    length: int = 0


@acting.unrestricted()
def agrees_with_text(space: Space) -> bool:
    with read_snapshot():
        every = [*space.partitions.all(), *_find_missing_partitions(space)]
        return all(
            _measure_shortfall(partition)[0] == Shortfall() for partition in every
        ) and not _find_outdated_records(space)


def _find_missing_partitions(space: Space) -> list[Partition]:
    needed = Passage.objects.filter(record__space=space).values_list("record__kind", "record__private_to").distinct()
    missing = set(needed) - set(space.partitions.values_list("kind", "private_to"))
    return [Partition(space=space, kind=kind, private_to_id=user_id) for kind, user_id in missing]


@acting.unrestricted()
def rebuild(space: Space) -> int:
    """Mend a space's index, and return how many passages it has."""
    with rebuilding.lock():
        # The postings first, since replacing a passage relies on them.
        if missing := _find_missing_partitions(space):
            with write_transaction(space):
                Partition.objects.bulk_create(missing, ignore_conflicts=True)
        for partition in space.partitions.all():
            _mend_partition(partition)
        with read_snapshot():
            outdated = _find_outdated_records(space)
        size = batch_size(sum(length for _pk, length in outdated))
        for batch in in_batches(outdated, lambda row: row[1], size):
            list(reanalysis.redo([pk for pk, _length in batch], size))
        backlog.finish(IndexBacklog.objects.filter(record__space=space))
    return sum(space.partitions.values_list("passage_count", flat=True))


def _analyse_passages(partition: Partition) -> Iterator[tuple[int, int, set[str]]]:
    """The key, length and terms of each passage that belongs on a partition."""
    rows = Passage.objects.filter(
        record__space=partition.space_id, record__kind=partition.kind, record__private_to=partition.private_to_id
    )
    for pk, length, heading, words in rows.values_list("pk", "length", "heading", "words").iterator():
        yield pk, length, analysis.index_terms(heading + words)


def _measure_shortfall(partition: Partition) -> tuple[Shortfall, int]:
    """Compare a partition with its passages, and count their postings. A checksum keeps memory flat."""
    shortfall = Shortfall(0, -partition.passage_count, -partition.total_length)
    pairs = 0
    for pk, length, terms in _analyse_passages(partition):
        shortfall.checksum += (pk + 1) * sum(map(hash, terms))
        shortfall.passages = shortfall.passages + 1
        shortfall.length = shortfall.length + length
        pairs = pairs + len(terms)
    for term, count, ids in postings.read_every_list(partition.pk):
        shortfall.checksum -= hash(term) * (sum(postings.unpack(ids)) + count)
    return shortfall, pairs


def _mend_partition(partition: Partition) -> None:
    with read_snapshot():
        partition.refresh_from_db()
        shortfall, pairs = _measure_shortfall(partition)
    with write_transaction(partition):
        Partition.objects.filter(pk=partition.pk).update(
            passage_count=F("passage_count") + shortfall.passages, total_length=F("total_length") + shortfall.length
        )
    passes = pairs // POSTINGS_PER_PASS + 1 if shortfall.checksum else 0
    for part in range(passes):
        with read_snapshot():
            wrong = _find_wrong_terms(partition, part, passes)
        for batch in in_batches(wrong, lambda row: len(row[1])):
            mend_terms(partition, batch)


def _find_wrong_terms(partition: Partition, part: int, parts: int) -> list[tuple[str, set[int], set[int]]]:
    """Of one part of the terms, each whose list or count is wrong, with the ids that it lacks and has in excess."""
    right = postings.invert(
        (pk, [term for term in terms if hash(term) % parts == part])
        for pk, _length, terms in _analyse_passages(partition)
    )
    stored: postings.TermLists = defaultdict(list)
    counts: Counter[str] = Counter()
    for term, count, ids in postings.read_every_list(partition.pk):
        if hash(term) % parts == part:
            stored[term] += postings.unpack(ids)
            counts[term] += count
    return [
        (term, set(right[term]).difference(stored[term]), set(stored[term]).difference(right[term]))
        for term in sorted(right.keys() | stored.keys())
        if sorted(right[term]) != sorted(stored[term]) or counts[term] != len(right[term])
    ]


def mend_terms(partition: Partition, wrong: list[tuple[str, set[int], set[int]]]) -> None:
    """Apply the differences to the lists as they are now, since passages may have come and gone meanwhile."""
    with write_transaction(partition):
        lacking = Passage.objects.filter(pk__in=any_of({pk for _term, ids, _excess in wrong for pk in ids}))
        alive = set(lacking.values_list("pk", flat=True))
        terms = [term for term, _ids, _excess in wrong]
        newest = {term.text: term.newest for term in postings.look_up(partition.pk, terms)}
        older = postings.read_blocks([partition.pk], terms)
        lists = {}
        for term, ids, excess in wrong:
            stored = set(postings.unpack(newest.get(term, b"") + older.get(term, b"")))
            lists[term] = sorted((stored - excess) | (ids & alive))
        postings.replace(partition.pk, lists)


def _find_outdated_records(space: Space) -> list[tuple[int, int]]:
    """The key and length of each record whose stored passages are not what its text gives.

    Those that a rebuild has yet to reach are left out.
    """
    records = space.records.filter(backlog=None).select_related("current").prefetch_related("passages").order_by("pk")
    if (done := rebuilding.done_up_to()) is not None:
        records = records.filter(pk__lte=done)
    return [
        (record.pk, len(record.current.body))
        for record in records.iterator(200)
        if _contents(record.passages.all()) != _contents(writer.build_passages(record, writer.split_record(record)))
    ]


def _contents(passages: Iterable[Passage]) -> list[tuple[int, int, str, str]]:
    return sorted((passage.start, passage.end, passage.heading, passage.words) for passage in passages)
