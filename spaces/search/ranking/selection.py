"""Chooses messages one at a time, so that each choice can depend on those before it.

A text that asks several things must not spend every place on one. And a question that takes two steps, such as
"Where does the one with the red boat work?", is answered by a message that shares its words with the first hit.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TypeVar

from spaces.db import postings
from spaces.search.index import analysis
from spaces.search.query.terms import is_telling
from spaces.search.ranking.candidates import CandidateSet
from spaces.search.ranking.scoring import Candidate, rarity

T = TypeVar("T")

# What is left of a term's weight once a chosen message has held it.
ANSWERED = 0.2
SEEDS = 3  # the hits whose own words are followed
LINK_TERMS, LINK_PASSAGES = 8, 12  # how many of a hit's rarest terms, and how common one may be
# A message with all of a seed's terms gains this share of its own score, and this of the best.
LINK_LIFT = 0.4
LINK_BONUS = 0.12
OTHER_CONVERSATION = 0.5
# The share of a seed's terms with which a message that matches nothing is worth showing.
ENOUGH_LINK = 0.3

# The passages that each seed points to, with the share of its terms that they hold.
Links = dict[int, dict[int, float]]


@dataclass
class Selection:
    candidates: list[Candidate]
    decay: float
    links: Links = field(default_factory=dict)

    def best(self, limit: int) -> list[Candidate]:
        waiting = {each.passage_id: each for each in self.candidates}
        own = {key: each.score for key, each in waiting.items()}
        top = max(own.values(), default=0)
        lifts = dict[int, float]()
        left = dict[str, float]()
        chosen: list[Candidate] = []

        def value(key: int) -> tuple[float, int]:
            lift = lifts.get(key, 0)
            return own[key] * (1 + LINK_LIFT * lift) + LINK_BONUS * lift * top, key

        values = {key: (score, key) for key, score in own.items()}
        while len(chosen) < min(limit, len(self.candidates)) and (best := max(values.values()))[0]:
            del values[key := best[1]]
            chosen.append(pick := waiting.pop(key))
            changed = self.links.get(key, {}).keys() & waiting.keys()
            for other in changed:
                if (share := self.links[key][other]) > lifts.get(other, 0):
                    lifts[other] = share
                    waiting[other].follows = key if share >= ENOUGH_LINK else 0
            if self.decay < 1:
                left |= {search_term: left.get(search_term, 1) * self.decay for search_term in pick.gains}
                own |= {other: each.score * _find_unanswered(each, left) for other, each in waiting.items()}
                changed = set(waiting)
            values |= {other: value(other) for other in changed}
        return chosen


def _find_unanswered(candidate: Candidate, left: dict[str, float]) -> float:
    """The share of a candidate's score that comes from terms which earlier choices have left."""
    gains = candidate.gains | candidate.borrowed
    total = sum(gains.values())
    return sum([gain * left.get(search_term, 1) for search_term, gain in gains.items()]) / total if total else 1


def choose(candidates: list[Candidate], candidate_set: CandidateSet, limit: int) -> list[Candidate]:
    """The best messages in order. They take the best scores in that order, so that scores still fall down the list."""
    selection = Selection(candidates, ANSWERED if len(candidate_set.query.questions) > 1 else 1)
    scores = sorted((each.score for each in candidates), reverse=True)
    selection.links = _find_links(selection.best(SEEDS), candidate_set)
    selection.candidates = [*candidates, *_find_newcomers(selection.links, candidates, candidate_set)]
    threads = {each.passage_id: each.thread_id for each in selection.candidates}
    for seed, shares in selection.links.items():
        for key in shares:
            shares[key] *= 1 if threads.get(key) == threads[seed] else OTHER_CONVERSATION
    chosen = selection.best(limit)
    for place, candidate in enumerate(chosen):
        candidate.score = scores[min(place, len(scores) - 1)]
    return chosen


def _find_links(seeds: list[Candidate], candidate_set: CandidateSet) -> Links:
    """Follow the rare terms that the seeds have and the question lacks. A rare term's row holds all of its passages."""
    asked = candidate_set.query.terms
    total = candidate_set.scorer.passage_count
    own = {seed.passage_id: set(filter(is_telling, analysis.index_terms(seed.words) - asked.keys())) for seed in seeds}
    rare = candidate_set.index.look_up_rare(set().union(*own.values()), LINK_PASSAGES)
    links: Links = {}
    for key, terms in own.items():
        rarest = sorted((term for term in rare if term.text in terms), key=lambda term: (term.passages, term.text))
        weights = {term: rarity(term.passages, total) for term in rarest[:LINK_TERMS]}
        links[key] = defaultdict(float)
        whole = sum(weights.values())
        for term, weight in weights.items():
            for passage_id in postings.unpack(term.newest):
                links[key][passage_id] += weight / whole
    return links


def _find_newcomers(links: Links, candidates: list[Candidate], candidate_set: CandidateSet) -> list[Candidate]:
    """The messages that only a link leads to."""
    linked = {key for shares in links.values() for key, share in shares.items() if share >= ENOUGH_LINK}
    records = {each.record_id for each in candidates}
    found = candidate_set.score_passages(linked - {each.passage_id for each in candidates})
    for candidate in found:
        candidate.score = 0
        candidate.by_context = not candidate_set.scorer.is_match(candidate)
    return list({each.record_id: each for each in found if each.record_id not in records}.values())


def alternate(first: list[T], second: list[T]) -> list[T]:
    """Take from two rankings in turn, so that neither can fill a limit by itself."""
    return [each for pair in zip_longest(first, second) for each in pair if each is not None]
