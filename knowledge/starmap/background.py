"""Places a large number of new stars in a thread, so that no request waits for it."""

import threading

from django.db import connection

from knowledge.models import Source
from knowledge.starmap.chart import ensure_placed
from spaces.lib import acting
from spaces.models import Space, Status

# Fewer are placed within the request, which takes under a second.
MANY = 1_000

_threads: dict[int, threading.Thread] = {}
_starting = threading.Lock()


def is_placing(space: Space) -> bool:
    """Return whether the sky must be waited for, and start on it if that has not been done."""
    with _starting:
        if thread := _threads.get(space.pk):
            if thread.is_alive():
                return True
            del _threads[space.pk]  # If it failed, the request meets the same fault, and reports it.
            return False
        if _count_unplaced(space) < MANY:
            return False
        _threads[space.pk] = threading.Thread(target=_place, args=[space], name="star-placement", daemon=True)
        _threads[space.pk].start()
        return True


def _count_unplaced(space: Space) -> int:
    """Count the sources that are not indexed yet too, since any of them may be a note."""
    memories = space.memories.filter(star=None, private_to=None).exclude(status=Status.ARCHIVED)
    notes = Source.objects.of(space).filter(star=None, record__is_live=True).exclude(is_note=False)
    return memories.count() + notes.count()


@acting.unrestricted()
def _place(space: Space) -> None:
    try:
        ensure_placed(space)
    finally:
        connection.close()
