"""Cuts bulk work into transactions that are short enough for other writers to get their turn."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

T = TypeVar("T")

# Sizes are in characters of text, and a row costs about as much as ROW of them.
ROW = 100
SMALLEST = 20_000
LARGEST = 1_500_000
# Each batch rewrites the index's common terms, so small ones are slow. A batch may be this share of the whole work.
SHARE = 1 / 20
# Work that nobody waits for rests this many times as long as it runs.
REST = 2
LONGEST_REST = 2  # seconds


def batch_size(total: int) -> int:
    return min(max(round(total * SHARE), SMALLEST), LARGEST)


def in_batches(items: Sequence[T], length_of: Callable[[T], int], size: int = 0) -> Iterator[list[T]]:
    """Yield the items in batches of about `size`, which by default follows from their total."""
    sizes = [length_of(item) + ROW for item in items]
    size = size or batch_size(sum(sizes))
    filled = 0
    batch: list[T] = []
    for item, own in zip(items, sizes, strict=True):
        if batch and filled + own > size:
            yield batch
            batch = []
            filled = 0
        batch.append(item)
        filled += own
    if batch:
        yield batch


def paced(steps: Iterator[None], lock: AbstractContextManager[object] | None = None) -> None:
    """Take each step under the lock, and rest after it, which leaves the processor and the database to others."""
    while True:
        with lock or nullcontext():
            began = time.monotonic()
            try:
                next(steps)
            except StopIteration:
                return
        time.sleep(min(REST * (time.monotonic() - began), LONGEST_REST))


class BatchMeter:
    """Tells when a batch is full, where the whole work is not known in advance and is guessed from what has come."""

    EXPECTED_GROWTH = 4

    def __init__(self) -> None:
        self.waiting = 0
        self.saved = 0

    @property
    def limit(self) -> int:
        return batch_size(self.waiting + self.EXPECTED_GROWTH * self.saved)

    @property
    def is_full(self) -> bool:
        return self.waiting >= self.limit

    def add(self, size: int) -> None:
        self.waiting += size

    def start_next(self) -> None:
        self.saved += self.waiting
        self.waiting = 0
