"""How near each passage of a shelf is to a query, by a scan of vectors that the process keeps in memory."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from spaces.models import Vector
from spaces.search.scoring import SIMILAR
from spaces.semantic import embedder, state
from xingxi.lib.errors import AppError

CHUNK = 8_192
SCALE = 127 * 2  # No component of a sentence vector comes near a half, so this uses a byte's range well.


def quantised(vector: NDArray[np.float32]) -> bytes:
    return np.clip(np.rint(vector * SCALE), -127, 127).astype(np.int8).tobytes()


class Matrix:
    """Deleted passages stay in it until a restart, as numbers that lead to no row."""

    def __init__(self, shelf_id: int) -> None:
        self.shelf_id, self.lock = shelf_id, threading.Lock()
        self.ids: NDArray[np.int64] = np.empty(0, np.int64)
        self.chunks: list[NDArray[np.int8]] = []

    def similarities(self, query: NDArray[np.float32]) -> "Nearness | None":
        with self.lock:
            self.catch_up()
            scores = [chunk.astype(np.float32) @ (query / SCALE) for chunk in self.chunks]
            return Nearness(self.ids, np.concatenate(scores)) if scores else None

    def catch_up(self) -> None:
        new = Vector.objects.filter(shelf=self.shelf_id, pk__gt=self.ids[-1] if len(self.ids) else 0).order_by("pk")
        rows = new.values_list("pk", "vector").iterator(CHUNK)
        while batch := list(islice(rows, CHUNK)):
            ids, vectors = zip(*batch, strict=True)
            chunk = np.frombuffer(b"".join(vectors), np.int8).reshape(len(ids), -1)
            if self.chunks and len(self.chunks[-1]) < CHUNK:
                chunk = np.concatenate([self.chunks.pop(), chunk])
            self.chunks.append(chunk)
            self.ids = np.concatenate([self.ids, ids])


@dataclass(frozen=True)
class Nearness:
    ids: NDArray[np.int64]  # ascending
    scores: NDArray[np.float32]

    def batches(self, size: int) -> Iterator[list[int]]:
        """The ids of those that are near enough to match, nearest first."""
        near = np.flatnonzero(self.scores >= SIMILAR)
        ranked = self.ids[near[np.argsort(-self.scores[near])]]
        while len(ranked):
            yield ranked[:size].tolist()
            ranked, size = ranked[size:], min(size * 2, 5_000)

    def of(self, ids: list[int]) -> list[float]:
        """One that has no vector yet counts as average, so that new text is not held back."""
        places = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        known = self.ids[places] == ids
        average = self.scores[places[known]].mean() if known.any() else 0
        return list(np.where(known, self.scores[places], min(average, SIMILAR * 0.99)).tolist())


@lru_cache(maxsize=16)
def matrix_of(_choice: state.Choice, shelf_id: int) -> Matrix:
    return Matrix(shelf_id)


def nearness_to(choice: state.Choice, shelf_id: int, query: str) -> Nearness | None:
    """None if the model is not to be had; a write in progress does not wait for it to load."""
    if choice not in embedder.loaded and (connection.in_atomic_block or state.fault()):
        return None
    try:
        return matrix_of(choice, shelf_id).similarities(query_vector(choice, query))
    except AppError as error:
        state.note_fault(str(error))
        return None


@lru_cache(maxsize=4)
def query_vector(choice: state.Choice, query: str) -> NDArray[np.float32]:
    vector: NDArray[np.float32] = embedder.load(choice).embed([query])[0]
    return vector
