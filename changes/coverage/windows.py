"""Cuts the covered passages out of recalled messages."""

from changes.coverage.title_search import is_found_by_title
from changes.state.lines import CoverRow
from spaces.lib.clauses import find_remainder
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse, to_search_term
from spaces.search.query import Query


def find_uncovered_windows(hit: Hit, covers: list[CoverRow], query: Query) -> list[Hit]:
    """Return a hit's best verbatim part outside the covers, then any part that holds another word of the query.

    There is none if it matched only within the covers.
    """
    taken = [
        (max(row.start - hit.start, 0), (row.end or hit.end) - hit.start)
        for row in covers
        if row.touches((hit.start, hit.end))
    ]
    if not taken:
        return [hit]
    parts = [hit.within(start, end, analyse(hit.text[start:end])) for start, end in find_remainder(hit.text, taken)]
    parts.sort(key=lambda part: (_weigh(part, query), len(part.text), part.start), reverse=True)
    if not hit.matched or is_found_by_title(hit):
        return parts[:1]
    windows = []
    unshown = set(hit.matched)
    for part in parts:
        if unshown & part.held:
            windows.append(part)
            unshown -= part.held
    return windows


def _weigh(part: Hit, query: Query) -> float:
    return sum(weight for term, weight in query.terms.items() if to_search_term(term) in part.held)
