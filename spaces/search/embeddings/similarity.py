"""How similar each passage of a partition is to a query, by a scan of vectors that the process keeps in memory."""

import threading
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from spaces.lib.errors import AppError
from spaces.models import Vector
from spaces.search.embeddings import embedder, state

BLOCK = 1_024  # Vectors are widened to floats this many at a time, which keeps them in the processor's cache.
CENTRE_PRIOR = 20  # A partition of a few texts has no centre to speak of.
BEFORE = 0.4
AFTER = 0.25
SCALE = 127 * 2  # No component of a sentence vector comes near a half, so this uses a byte's range well.


def quantised(vector: NDArray[np.float32]) -> bytes:
    return np.clip(np.rint(vector * SCALE), -127, 127).astype(np.int8).tobytes()


class Matrix:
    """A partition's vectors, in memory. Deleted passages stay in it until a restart, as numbers that lead to no row.

    With D components a vector, a passage takes D + 8 bytes, and each further window of it D + 4.
    """

    def __init__(self, partition_id: int) -> None:
        self.stored = (
            Vector.objects.filter(partition=partition_id).order_by("pk").values_list("pk", "vector", "windows")
        )
        self.lock = threading.Lock()
        self.ids, self.firsts = array("q"), bytearray()  # each passage, and its first window
        self.owners, self.others = array("i"), bytearray()  # each further window, and its passage's place in `ids`
        self.unchecked = array("q")  # the passages whose vectors may yet be redone
        self.total: NDArray[np.int64] = np.zeros(1, np.int64)  # of all windows

    def similarities(self, query: NDArray[np.float32]) -> "Similarities | None":
        """Each passage's similarity: that of the nearest pair of a window of it and a window of the query."""
        with self.lock:
            self.take_redone()
            self.take_new()
            if not self.ids:
                return None
            centre = (self.total / SCALE / (len(self.ids) + len(self.owners) + CENTRE_PRIOR)).astype(np.float32)
            best = _scan(self.firsts, query, centre)
            further = _scan(self.others, query, centre)
            ids = np.array(self.ids)
            owners = np.array(self.owners)
        for measure, of_further in zip(best, further, strict=True):
            np.maximum.at(measure, owners, of_further)
        return Similarities(ids, *best)

    def take_new(self) -> None:
        rows = self.stored.filter(pk__gt=self.ids[-1] if self.ids else 0).iterator(BLOCK)
        while batch := list(islice(rows, BLOCK)):
            for pk, vector, windows in batch:
                size = len(vector) // (windows or 1)
                self.firsts += vector[:size]
                self.add_others(len(self.ids), vector[size:], (windows or 1) - 1)
                self.ids.append(pk)
                if windows is None:
                    self.unchecked.append(pk)
            self.total = self.total + _sum_vectors(b"".join(vector for _pk, vector, _windows in batch), size)

    def take_redone(self) -> None:
        """Replace the vectors that any process has redone. That goes in order, so one key marks its place."""
        if not self.unchecked:
            return
        checked = self.unchecked[: bisect_left(self.unchecked, state.unchecked().first() or self.ids[-1] + 1)]
        if not checked:
            return
        size = len(self.total)
        awaited = set(checked)
        for pk, vector, windows in self.stored.filter(pk__gte=checked[0], pk__lte=checked[-1]).iterator(BLOCK):
            place = bisect_left(self.ids, pk)
            first = slice(place * size, (place + 1) * size)
            if pk in awaited and bytes(vector) != self.firsts[first]:
                self.total = self.total + _sum_vectors(vector, size) - _sum_vectors(self.firsts[first], size)
                self.firsts[first] = vector[:size]
                self.add_others(place, vector[size:], (windows or 1) - 1)
        del self.unchecked[: len(checked)]

    def add_others(self, place: int, vectors: bytes | memoryview, count: int) -> None:
        self.others += vectors
        self.owners.extend([place] * count)


def _sum_vectors(vectors: bytes | bytearray | memoryview, size: int) -> NDArray[np.int64]:
    total: NDArray[np.int64] = np.frombuffer(vectors, np.int8).reshape(-1, size).sum(axis=0, dtype=np.int64)
    return total


def _scan(vectors: bytearray, query: NDArray[np.float32], centre: NDArray[np.float32]) -> NDArray[np.float32]:
    """Two rows: each vector's cosine with the nearest window of the query, and the same about the partition's centre.

    About the centre, what all the partition's texts share, such as names, counts for nothing.
    """
    rows = np.frombuffer(vectors, np.int8).reshape(-1, len(centre))
    directions = np.vstack([centre, query]) / SCALE
    shifts = ((query - centre) @ centre)[:, None]
    lengths = np.linalg.norm(query - centre, axis=1, keepdims=True)
    found = np.empty((2, len(rows)), np.float32)
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK].astype(np.float32)
        products = np.stack([block @ direction for direction in directions])
        to_centre = products[0]
        cosines = products[1:]
        own_lengths = np.sqrt(np.maximum(1 - 2 * to_centre + centre @ centre, 1e-3))
        centred = ((cosines - to_centre - shifts) / lengths).max(axis=0) / own_lengths
        found[:, start : start + BLOCK] = cosines.max(axis=0), centred
    return found


@dataclass(frozen=True)
class Similarities:
    ids: NDArray[np.int64]  # ascending
    cosines: NDArray[np.float32]  # say whether a passage matches
    scores: NDArray[np.float32]  # rank those that do

    def in_conversation(self) -> "Similarities":
        """The scores blended with their neighbours', since a message is also about what was said around it."""
        padded = np.pad(self.scores, 1)
        scores = (self.scores + BEFORE * padded[:-2] + AFTER * padded[2:]) / (1 + BEFORE)
        return Similarities(self.ids, self.cosines, scores.astype(np.float32))

    def batches(self, size: int) -> Iterator[list[int]]:
        """The ids of the passages that are similar enough to match, the most similar first."""
        near = np.flatnonzero(self.cosines >= state.SIMILAR)
        ranked = self.ids[near[np.argsort(-self.scores[near])]]
        while len(ranked):
            yield ranked[:size].tolist()
            ranked = ranked[size:]
            size = min(size * 2, 5_000)

    def of(self, ids: list[int]) -> Iterator[tuple[float, float]]:
        """Each passage's cosine and score.

        One with no vector yet scores the average, so that new text is not held back.
        """
        places = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        known = self.ids[places] == ids
        average = self.scores[places[known]].mean() if known.any() else 0
        cosines = np.where(known, self.cosines[places], 0)
        scores = np.where(known, self.scores[places], average)
        return zip(cosines.tolist(), scores.tolist(), strict=True)


def _joined(parts: list[Similarities]) -> Similarities | None:
    if len(parts) < 2:
        return next(iter(parts), None)
    ids, cosines, scores = map(
        np.concatenate, zip(*((each.ids, each.cosines, each.scores) for each in parts), strict=True)
    )
    order = np.argsort(ids)
    return Similarities(ids[order], cosines[order], scores[order])


@lru_cache(maxsize=256)
def get_matrix(_choice: state.Choice, partition_id: int) -> Matrix:
    return Matrix(partition_id)


def similarities_to(choice: state.Choice, partition_ids: list[int], query: str) -> Similarities | None:
    """How similar each passage of some partitions is to a query, or None without the model.

    A write in progress does not wait for it to load.
    """
    if choice not in embedder.loaded and (connection.in_atomic_block or state.get_fault()):
        return None
    try:
        vectors = _query_vectors(choice, query)
        return _joined([found for pk in partition_ids if (found := get_matrix(choice, pk).similarities(vectors))])
    except AppError as error:
        state.note_fault(str(error))
        return None


@lru_cache(maxsize=4)
def _query_vectors(choice: state.Choice, query: str) -> NDArray[np.float32]:
    return embedder.load(choice).embed([query])[0]
