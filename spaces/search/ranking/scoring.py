"""The second stage of a search: how well one passage answers the query."""

import math
import re
from dataclasses import dataclass, field

from spaces.db.postings import Term
from spaces.models.index import SLOTS_PER_THREAD
from spaces.search.index import analysis
from spaces.search.index.partitions import KindIndex
from spaces.search.query import Query
from spaces.search.query.related import RELATED, Expansion

K1 = 0.9
B = 0.75
HEADING_REPEATS = 2
SENTENCE_SHARE = 0.3
# The share of a query's Chinese characters that makes a match with no whole word. In a sentence, single characters
# are often words (猫, 买). In a keyword they are not: 北京 must not find 东京.
CHARACTERS_OF_SENTENCE = 0.4
CHARACTERS_OF_KEYWORD = 0.8
# However long the sentence, this weight of characters is enough.
ENOUGH_CHARACTERS = 1.5
WHOLE = 0.99  # of a query, allowing for rounding
SENTENCE_END = re.compile(r"[.?]")


@dataclass(slots=True)
class Candidate:
    passage_id: int
    record_id: int
    slot: int
    length: int
    heading: str
    words: str
    score: float = 0.0
    # What each query term that it holds adds to its score, by search term.
    gains: dict[str, float] = field(default_factory=dict)
    # For each of those that it holds only through an expansion, the search term of that.
    through: dict[str, str] = field(default_factory=dict)
    # What it owes to the terms of its neighbours.
    borrowed: dict[str, float] = field(default_factory=dict)
    coverage: float = 0.0
    is_guess: bool = False
    is_latest: bool = False
    follows: int = 0  # the passage whose own words led to it
    by_context: bool = False
    similarity: float = 0.0
    has_siblings: bool = False

    @property
    def thread_id(self) -> int:
        return self.slot // SLOTS_PER_THREAD

    @property
    def held(self) -> list[str]:
        """The search terms that it has in its text."""
        return [self.through.get(search_term, search_term) for search_term in self.gains]

    @property
    def questions(self) -> str:
        """The passage's sentences that ask something."""
        return "".join([part.rpartition(".")[2] for part in self.words.split("?")[:-1]])


class Scorer:
    """BM25. In anything longer than a message, terms that stand together in one sentence count for more."""

    def __init__(self, index: KindIndex, query: Query, terms: list[Term], expansions: dict[str, Expansion]) -> None:
        self.passage_count = max(index.passage_count, 1)
        self.least_similarity = query.least_similarity
        self.average_length = max(index.total_length / self.passage_count, 1)
        rarities = {term.text: rarity(term.passages, self.passage_count) for term in terms}
        rarest = rarity(1, self.passage_count)
        self.weights: dict[str, float] = {}  # by term
        self.words: dict[str, float] = {}  # the search terms of whole words, each with its rarity from 0 to 1
        self.expansions: dict[str, Expansion] = {}  # by search term
        for term, term_rarity in rarities.items():
            search_term = analysis.to_search_term(term)
            if expansion := expansions.get(term):
                # A rare word for a common one says no more than the common one would.
                term_rarity = expansion.share * min(term_rarity, rarities.get(expansion.term, rarest))
                self.weights[term] = query.emphasis[expansion.term] * term_rarity
                self.expansions[search_term] = expansion
            else:
                self.weights[term] = query.emphasis[term] * query.terms[term] * term_rarity
            if expansion or query.terms[term] == 1 or (query.is_sentence and term in RELATED):
                self.words[search_term] = term_rarity / rarest
        self.search_terms = {analysis.to_search_term(term): weight for term, weight in self.weights.items()}
        self.query = {analysis.to_search_term(term): weight for term, weight in query.terms.items()}
        self.query_weight = sum(self.query.values()) or 1
        characters = sum(weight for search_term, weight in self.query.items() if len(search_term) == 1)
        self.characters_needed = (
            min(characters * CHARACTERS_OF_SENTENCE, ENOUGH_CHARACTERS)
            if query.is_chinese_sentence
            else characters * CHARACTERS_OF_KEYWORD
        )

    def score(self, candidate: Candidate) -> None:
        text = candidate.heading * HEADING_REPEATS + candidate.words
        damping = K1 * (1 - B + B * candidate.length / self.average_length)
        candidate.gains = gains = {
            search_term: weight * (count := text.count(search_term)) * (K1 + 1) / (count + damping)
            for search_term, weight in self.search_terms.items()
            if search_term in text
        }
        if not gains:
            return
        if self.expansions and not self.expansions.keys().isdisjoint(gains):
            self._credit_expansions(candidate)
        else:
            candidate.coverage = sum(map(self.query.__getitem__, gains)) / self.query_weight
        together = 0 if candidate.slot else SENTENCE_SHARE * self.best_sentence(candidate)
        candidate.score = sum(gains.values()) + together

    def _credit_expansions(self, candidate: Candidate) -> None:
        """Count the best expansion of each term that a candidate lacks as that term, but not towards its coverage."""
        gains = candidate.gains
        others = {search_term: gains.pop(search_term) for search_term in self.expansions if search_term in gains}
        candidate.coverage = sum(map(self.query.__getitem__, gains)) / self.query_weight
        for search_term in sorted(others, key=others.__getitem__, reverse=True):
            if (own := analysis.to_search_term(self.expansions[search_term].term)) not in gains:
                gains[own] = others[search_term]
                candidate.through[own] = search_term
                candidate.is_guess |= self.expansions[search_term].is_guess

    def best_sentence(self, candidate: Candidate) -> float:
        held = [(search_term, self.search_terms[search_term]) for search_term in candidate.held]
        sentences = SENTENCE_END.split(candidate.words) if len(held) > 1 else [candidate.words]
        return max(
            [
                sum(
                    [
                        weight
                        for search_term, weight in held
                        if search_term in sentence or search_term in candidate.heading
                    ]
                )
                for sentence in sentences
            ]
        )

    def is_match(self, candidate: Candidate) -> bool:
        is_near = candidate.similarity >= self.least_similarity
        if is_near or candidate.through or not self.words.keys().isdisjoint(candidate.gains):
            return True
        characters = sum(self.query[search_term] for search_term in candidate.gains if len(search_term) == 1)
        return characters >= self.characters_needed > 0

    def matched_words(self, candidate: Candidate) -> dict[str, float]:
        return {search_term: self.words[search_term] for search_term in candidate.held if search_term in self.words}


def rarity(holding: int, total: int) -> float:
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))
