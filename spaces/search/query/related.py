"""Words that can stand in for a question's own: "move" for "live", "mum" for "mother"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from spaces.search.index import analysis, vocabulary
from spaces.search.query.terms import names_no_subject

RELATED_SHARE = 0.7


class Expansion(NamedTuple):
    term: str  # of the query
    share: float  # of that term's weight
    is_guess: bool = False  # at what was meant to be typed


def _table(groups: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for group in groups.replace("\n", " ").split(";"):
        members = analysis.analyse(group).split()
        for term in analysis.analyse(group.partition(":")[0]).split():
            found[term].update(member for member in members if member != term)
    return dict(found)


STATES = _table(vocabulary.STATES)
RELATED = _table(f"{vocabulary.STATES};{vocabulary.RELATED}")
STATE_BY_SORT = {sort: state for state, sorts in vocabulary.SORTS_OF_STATE.items() for sort in sorts.split()}
ASKED_SORT = re.compile(rf"(?:\b(?:what|which) |哪一?[个座家]?|什么)({'|'.join(STATE_BY_SORT)})(?![a-z])")


def find_expansions(terms: Iterable[str], table: Mapping[str, Set[str]]) -> dict[str, Expansion]:
    return {other: Expansion(term, RELATED_SHARE) for term in terms for other in table.get(term, ())}


def has_state(text: str) -> bool:
    """Whether a text names something in a life that changes, such as a home or a job."""
    return not STATES.keys().isdisjoint(analysis.index_terms(analysis.analyse(text)))


def find_implied_state(question: str) -> str | None:
    """The state that a question asks for, if the sort of its answer is all that it names."""
    question = question.lower()
    asked = ASKED_SORT.search(question)
    return STATE_BY_SORT[asked[1]] if asked and names_no_subject(question.replace(asked[0], " ")) else None
