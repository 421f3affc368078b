"""The first stage of a search: a cheap ranking of passages by the query's rarest terms.

Reading a bounded number of postings is what keeps the cost flat as a space grows.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from spaces.search import postings
from spaces.search.postings import Term

POSTINGS_BUDGET = 24_000
WIDENING = 8


def ranked_batches(shelf_id: int, terms: list[Term], weights: dict[str, float], size: int) -> Iterator[list[int]]:
    """Passage ids, likeliest first. If the caller keeps asking, it goes on until it has given every match."""
    terms = sorted(terms, key=lambda term: term.passages)
    budget, total = POSTINGS_BUDGET, sum(term.passages for term in terms)
    given: NDArray[np.uint32] = np.empty(0, np.uint32)
    while True:
        ids = rank(read_within(shelf_id, terms, budget, enough=size + len(given)), weights)
        fresh = ids[~np.isin(ids, given)] if len(given) else ids
        while len(fresh):
            yield fresh[:size].tolist()
            fresh, size = fresh[size:], min(size * 2, 5_000)
        if budget >= total:
            return
        given, budget = np.union1d(given, ids), budget * WIDENING


def read_within(shelf_id: int, terms: list[Term], budget: int, enough: int) -> dict[str, bytes]:
    """Whole lists while they fit. If those are too short, also the newest part of the next rarest."""
    lists, spent = {}, 0
    for term in terms:
        if spent + term.passages > budget:
            break
        lists[term.text] = postings.read(shelf_id, term)
        spent += term.passages
    if spent < enough:
        common = terms[len(lists) :][:6]
        lists |= {term.text: postings.read(shelf_id, term, budget // len(common)) for term in common}
    return lists


def rank(lists: dict[str, bytes], weights: dict[str, float]) -> NDArray[np.uint32]:
    ids, positions = np.unique(np.frombuffer(b"".join(lists.values()), "<u4"), return_inverse=True)
    counts = [len(packed) // postings.ID_BYTES for packed in lists.values()]
    scores = np.bincount(positions, np.repeat([weights[term] for term in lists], counts))
    ranked: NDArray[np.uint32] = ids[np.argsort(scores, kind="stable")[::-1]]  # Ties go to the newer.
    return ranked


def holding_all(shelf_id: int, terms: list[Term]) -> list[int]:
    rarest, *others = sorted(terms, key=lambda term: term.passages)
    ids = np.frombuffer(postings.read(shelf_id, rarest), "<u4")
    for term in others:
        if len(ids):
            ids = ids[np.isin(ids, np.frombuffer(postings.read(shelf_id, term), "<u4"))]
    return list(ids.tolist())
