"""How similar each passage of a partition is to a query, by a scan of vectors that the process keeps in memory."""

import threading
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from spaces.models import Embedding
from spaces.search.embeddings import queries, state

BLOCK = 1_024  # Vectors are widened to floats this many at a time, which keeps them in the processor's cache.
CENTRE_PRIOR = 20  # A partition of a few texts has no centre to speak of.
BEFORE = 0.4
AFTER = 0.25


def quantise(vector: NDArray[np.float32], scale: int) -> bytes:
    return np.clip(np.rint(vector * scale), -127, 127).astype(np.int8).tobytes()


class Matrix:
    """A partition's vectors, in memory. Deleted passages stay in it until a restart, as numbers that lead to no row.

    With D components a vector, a passage takes D + 16 bytes, and each further window of it D + 4.
    """

    def __init__(self, choice: state.Choice, partition_id: int) -> None:
        self.baseline = choice.baseline
        self.scale = choice.scale
        self.stored = Embedding.objects.filter(partition=partition_id, generation=choice.generation).order_by("pk")
        self.last_key = 0
        self.lock = threading.Lock()
        self.ids = array("q")  # of passages, as they were embedded
        self.order: NDArray[np.intp] = np.empty(0, np.intp)  # that sorts them
        self.firsts = bytearray()  # each passage's first window
        self.others = bytearray()  # each further window
        self.owners = array("i")  # for each of those, its passage's place in `ids`
        self.total: NDArray[np.int64] = np.zeros(1, np.int64)  # of all windows

    def measure(self, query: NDArray[np.float32]) -> "Similarities | None":
        """Return each passage's similarity: that of the nearest pair of a window of it and a window of the query."""
        with self.lock:
            self._take_new()
            if not self.ids:
                return None
            centre = (self.total / self.scale / (len(self.ids) + len(self.owners) + CENTRE_PRIOR)).astype(np.float32)
            best = _scan(self.firsts, self.scale, query, centre)
            further = _scan(self.others, self.scale, query, centre)
            ids = np.array(self.ids)[self.order]
            for measure, of_further in zip(best, further, strict=True):
                np.maximum.at(measure, np.array(self.owners), of_further)
            cosines, scores = best[:, self.order]
        return Similarities(ids, (cosines - self.baseline) / (1 - self.baseline), scores)

    def _take_new(self) -> None:
        rows = (
            self.stored.filter(pk__gt=self.last_key).values_list("pk", "passage", "vector", "windows").iterator(BLOCK)
        )
        while batch := list(islice(rows, BLOCK)):
            for _key, passage_id, vector, windows in batch:
                size = len(vector) // windows
                self.firsts += vector[:size]
                self.others += vector[size:]
                self.owners.extend([len(self.ids)] * (windows - 1))
                self.ids.append(passage_id)
            self.last_key = batch[-1][0]
            vectors = np.frombuffer(b"".join(row[2] for row in batch), np.int8).reshape(-1, size)
            self.total = self.total + vectors.sum(axis=0, dtype=np.int64)
        if len(self.order) < len(self.ids):
            self.order = np.argsort(self.ids, kind="stable")


def _scan(
    vectors: bytearray, scale: int, query: NDArray[np.float32], centre: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Two rows: each vector's cosine with the nearest window of the query, and the same about the partition's centre.

    About the centre, what all the partition's texts share, such as names, counts for nothing.
    """
    rows = np.frombuffer(vectors, np.int8).reshape(-1, len(centre))
    directions = np.vstack([centre, query]) / scale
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

    def batches(self, size: int, least: float) -> Iterator[list[int]]:
        """The ids of the passages that are similar enough to match, the most similar first."""
        near = np.flatnonzero(self.cosines >= least)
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


def _join(parts: list[Similarities]) -> Similarities | None:
    if len(parts) < 2:
        return next(iter(parts), None)
    ids, cosines, scores = map(
        np.concatenate, zip(*((each.ids, each.cosines, each.scores) for each in parts), strict=True)
    )
    order = np.argsort(ids)
    return Similarities(ids[order], cosines[order], scores[order])


@lru_cache(maxsize=256)
def _get_matrix(choice: state.Choice, partition_id: int) -> Matrix:
    return Matrix(choice, partition_id)


def measure_similarities(choice: state.Choice, partition_ids: list[int], query: str) -> Similarities | None:
    """Return how similar each passage of some partitions is to a query, or None without the model."""
    try:
        vectors = queries.embed_query(choice, query)
    except queries.UnavailableError:
        return None
    found = [_get_matrix(choice, key).measure(vectors) for key in partition_ids]
    return _join(list(filter(None, found)))
