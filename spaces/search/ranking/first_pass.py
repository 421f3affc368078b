"""The first stage of a search: a cheap ranking of passages by the query's rarest terms.

Reading a bounded number of postings is what keeps the cost flat as a space grows.
"""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from spaces.db import postings
from spaces.db.postings import Term
from spaces.search.index.partitions import KindIndex

POSTINGS_BUDGET = 16_000
WIDENING = 8


def rank_in_batches(index: KindIndex, terms: list[Term], weights: dict[str, float], size: int) -> Iterator[list[int]]:
    """Passage ids, likeliest first. If the caller keeps asking, it goes on until it has given every match."""
    terms = sorted(terms, key=lambda term: term.passages)
    budget = POSTINGS_BUDGET
    total = sum(term.passages for term in terms)
    given: NDArray[np.uint32] = np.empty(0, np.uint32)
    while True:
        ids = _rank(_read_within(index, terms, budget, enough=size + len(given)), weights)
        fresh = ids[~np.isin(ids, given)] if len(given) else ids
        while len(fresh):
            yield fresh[:size].tolist()
            fresh = fresh[size:]
            size = min(size * 2, 5_000)
        if budget >= total:
            return
        given = np.union1d(given, ids)
        budget = budget * WIDENING


def _read_within(index: KindIndex, terms: list[Term], budget: int, enough: int) -> dict[str, bytes]:
    """Read the rarest terms' postings, up to a budget.

    Whole lists while they fit. If those are too short, also the newest part of the next rarest.
    """
    totals = [total for total in accumulate(term.passages for term in terms) if total <= budget]
    lists = index.read_all(terms[: len(totals)])
    spent = max(totals, default=0)
    if spent < enough:
        common = terms[len(lists) :][:6]
        lists |= {term.text: index.read_newest(term, budget // len(common) + 1) for term in common}
    return lists


def _rank(lists: dict[str, bytes], weights: dict[str, float]) -> NDArray[np.uint32]:
    """Order passage ids by the summed weights of their terms.

    An id and a weight share one integer, because numpy sorts values far faster than it sorts by a key.
    """
    counts = [len(packed) // postings.ID_BYTES for packed in lists.values()]
    points = np.repeat(np.array([round(1000 * weights[term]) for term in lists], np.uint64), counts)
    by_id = np.sort(np.frombuffer(b"".join(lists.values()), "<u4").astype(np.uint64) << 32 | points)
    ids = by_id >> 32
    firsts = np.flatnonzero(np.diff(ids, prepend=np.uint64(0)))
    scores = np.add.reduceat(by_id & 0xFFFFFFFF, firsts)
    ranked: NDArray[np.uint32] = np.sort(scores << 32 | ids[firsts])[::-1].astype(np.uint32)  # Ties go to the newer.
    return ranked
