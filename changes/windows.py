"""Cuts the covered passages out of recalled messages."""

from changes.lines import CoverRow
from changes.title_search import is_found_by_title
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse, needle
from spaces.search.query import Query
from spaces.text.clauses import find_remainder


def uncovered_window(hit: Hit, covers: list[CoverRow], query: Query) -> Hit | None:
    """The hit's best verbatim part outside the covers, or None if it matched only within them."""
    taken = [
        (max(row.start - hit.start, 0), (row.end or hit.end) - hit.start)
        for row in covers
        if row.touches((hit.start, hit.end))
    ]
    if not taken:
        return hit
    scored, any_part_will_do = [], not hit.matched or is_found_by_title(hit)
    for start, end in find_remainder(hit.text, taken):
        words = analyse(hit.text[start:end])
        if any_part_will_do or any(matched in words for matched in hit.matched):
            score = sum(weight for term, weight in query.terms.items() if needle(term) in words)
            scored.append((score, end - start, start, end, words))
    if not scored:
        return None
    _score, _length, start, end, words = max(scored)
    return hit.within(start, end, words)
