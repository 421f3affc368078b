"""Indexes an imported space's text, in the order that it had in the index that it left."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from django.db.models.functions import Length

from spaces.lib.batches import in_batches
from spaces.models import Record, Space
from spaces.search.index import reanalysis, writer
from spaces.search.index.writer import renumber_slots
from spaces.transactions import write_transaction

RECORDS_AT_ONCE = 2_000
BATCH = 300_000


def index(keys: Sequence[int], order: Iterable[int]) -> None:
    """Index the records with these ascending keys: first those in `order`, then the rest."""
    waiting = _once_each(keys, chain(order, keys))
    while some := list(islice(waiting, RECORDS_AT_ONCE)):
        lengths = dict(Record.objects.filter(pk__in=some).values_list("pk", Length("current__body")))
        for batch in in_batches(some, lengths.__getitem__, BATCH):
            found = {each.pk: each for each in Record.objects.filter(pk__in=batch).select_related("current")}
            for _records, passages, _part in reanalysis.steps([found[key] for key in batch], BATCH):
                with write_transaction(None):
                    writer.add(passages)


def _once_each(keys: Sequence[int], wanted: Iterable[int]) -> Iterator[int]:
    is_done = bytearray(len(keys))
    for key in wanted:
        if not is_done[at := bisect_left(keys, key)]:
            is_done[at] = True
            yield key


def put_slots_in_order(space: Space) -> None:
    """A message that was indexed again, as after a new title, has taken its slot out of turn."""
    threads = space.threads.only("pk")
    for keys in in_batches(list(threads.values_list("pk", flat=True)), lambda _key: 0):
        with write_transaction(None):
            for thread in threads.filter(pk__in=keys):
                renumber_slots(thread)
