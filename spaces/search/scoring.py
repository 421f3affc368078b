"""The second stage of a search: how well one passage answers the query."""

import math
import re
from dataclasses import dataclass, field

from spaces.models import Shelf
from spaces.search import analysis
from spaces.search.postings import Term

K1, B = 0.9, 0.4
HEADING_REPEATS = 2
SENTENCE_SHARE = 0.3
# Chinese characters are in so many words that a few alone are no match.
CHARACTERS_NEEDED = 0.4
SENTENCE_END = re.compile(r"(?<= )[.?](?= )")


@dataclass(slots=True)
class Candidate:
    passage_id: int
    record_id: int
    thread_id: int | None
    length: int
    heading: str
    words: str
    score: float = 0.0
    # What each query term that it holds adds to its score, by needle.
    gains: dict[str, float] = field(default_factory=dict)
    matched: dict[str, float] = field(default_factory=dict)
    coverage: float = 0.0
    by_context: bool = False


class Scorer:
    """BM25, and a share more for terms that stand together in one sentence."""

    def __init__(self, shelf: Shelf, query: dict[str, float], terms: list[Term]) -> None:
        self.average_length = shelf.total_length / max(shelf.passage_count, 1)
        self.weights = {term.text: query[term.text] * rarity(term.passages, shelf.passage_count) for term in terms}
        self.needles = {analysis.needle(term): weight for term, weight in self.weights.items()}
        self.query = {analysis.needle(term): weight for term, weight in query.items()}
        rarest = rarity(1, shelf.passage_count)
        self.words = {needle: weight / rarest for needle, weight in self.needles.items() if self.query[needle] == 1}
        self.query_weight = sum(query.values())
        self.character_weight = sum(weight for needle, weight in self.query.items() if len(needle) == 1)

    def score(self, candidate: Candidate) -> None:
        text = candidate.heading * HEADING_REPEATS + candidate.words
        damping = K1 * (1 - B + B * candidate.length / self.average_length)
        candidate.gains = {
            needle: weight * count * (K1 + 1) / (count + damping)
            for needle, weight in self.needles.items()
            if (count := text.count(needle))
        }
        candidate.matched = {needle: self.words[needle] for needle in candidate.gains if needle in self.words}
        candidate.coverage = sum(map(self.query.__getitem__, candidate.gains)) / self.query_weight
        candidate.score = sum(candidate.gains.values()) + SENTENCE_SHARE * self.best_sentence(candidate)

    def best_sentence(self, candidate: Candidate) -> float:
        held = [(needle, self.needles[needle]) for needle in candidate.gains]
        return max(
            sum([weight for needle, weight in held if needle in sentence or needle in candidate.heading])
            for sentence in SENTENCE_END.split(candidate.words)
        )

    def is_match(self, candidate: Candidate) -> bool:
        if candidate.matched:
            return True
        characters = sum(self.query[needle] for needle in candidate.gains if len(needle) == 1)
        return characters >= CHARACTERS_NEEDED * self.character_weight > 0


def rarity(holding: int, total: int) -> float:
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))
