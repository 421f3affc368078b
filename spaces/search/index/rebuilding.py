"""Rebuilds the whole index while it is in use, after an upgrade has changed the analysis or damage has emptied it.

A preference marks the work as due, and then holds the key of the last record that is done, so any process can resume.
"""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Max
from django.db.models.functions import Length

from spaces import preferences
from spaces.db import connections
from spaces.db.files import REINDEX
from spaces.db.locks import Lock
from spaces.lib.batches import in_batches, paced
from spaces.models import Record
from spaces.search.index import reanalysis
from spaces.transactions import write_transaction

# Characters a step. A recall in the worker's process may have to wait for one, so the worker's are short.
WORKER_STEP = 20_000
FOREGROUND_STEP = 150_000
STEPS_AT_START = 10
RECORDS_AT_ONCE = 500
TAKE_OVER_SECONDS = 2


def done_up_to() -> int | None:
    """The key of the last record that is done, or None if no rebuild is due."""
    return int(mark.get("after", 0)) if (mark := preferences.get(REINDEX)) else None


def percent_done() -> int | None:
    if (done := done_up_to()) is None:
        return None
    return min(100 * done // int(Record.objects.aggregate(last=Max("pk", default=1))["last"]), 99)


def lock() -> Lock:
    """The lock of whoever is rebuilding or mending the index."""
    return Lock("reindex")


def steps(size: int) -> Iterator[None]:
    """Go on from the mark, and yield after each step.

    It goes past the records that were there at first, since one that is moved in its thread takes a new key.
    """
    while (done := done_up_to()) is not None:
        with write_transaction(None):  # No write is under way, so no lower key can appear later.
            last = Record.objects.aggregate(last=Max("pk", default=0))["last"]
        left = reanalysis.in_use().filter(pk__gt=done, pk__lte=last).order_by("pk")
        rows = list(left.values_list("pk", Length("current__body"))[:RECORDS_AT_ONCE])
        if not rows:
            _advance(done, done)
        for batch in in_batches(rows, lambda row: row[1], size):
            yield from reanalysis.redo([pk for pk, _length in batch], size)
            if not _advance(done, done := batch[-1][0]):
                break


def _advance(then: int, now: int) -> bool:
    """Move the mark, or clear it after the last record. Return False if another process has moved it meanwhile."""
    with write_transaction(None):
        if is_ours := done_up_to() == then:
            is_unfinished = reanalysis.in_use().filter(pk__gt=now).exists()
            preferences.put(REINDEX, {"due": True, "after": now} if is_unfinished else {})
    return is_ours


def begin() -> None:
    """Take the first few steps if nobody has, so that a small folder needs no worker."""
    if (mark := preferences.get(REINDEX)) and "after" not in mark:
        with lock().if_free() as is_free:
            if is_free and _advance(0, 0):
                list(islice(steps(WORKER_STEP), STEPS_AT_START))


def finish() -> Iterator[int]:
    """Do the rest at full speed, and yield the percentage that is done."""
    with lock():
        for _step in steps(FOREGROUND_STEP):
            yield percent_done() or 0


def finish_in_background() -> bool:
    """Do the rest with pauses, or wait while another process does. Return True, as nothing is then left to do."""
    if done_up_to() is not None:
        connections.release()
        # Held through the pauses too, or other processes' workers would fill them.
        with Lock("reindex-worker", poll_seconds=TAKE_OVER_SECONDS):
            paced(steps(WORKER_STEP), lock())
    return True
