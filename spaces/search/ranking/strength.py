"""How strongly a hit bears on a query, on one scale for every kind of record.

A search's scores order one partition, and say nothing of whether its best hit is any good.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass

from spaces.models import Record
from spaces.search.index import analysis
from spaces.search.index.partitions import SpaceIndex
from spaces.search.index.vocabulary import CHINESE_FUNCTION_CHARACTERS
from spaces.search.query import Query
from spaces.search.query.related import Expansion
from spaces.search.query.terms import EVERYDAY_TERMS, extract_content_tokens, find_compounds, is_dotted, is_wordlike
from spaces.search.ranking.scoring import rarity

# Imagined passages that hold no word of the query. Without them, every word of a small space would seem common.
UNSEEN_PASSAGES = 30
# A Chinese character is about half a word, and says much less when its neighbours are not there.
CHARACTER = 0.5
LONE_CHARACTER = 0.2
EVERYDAY_RARITY = 0.25
TELLING_WORD = 0.5

# One word or character of a query: the weight of each search term by which a text can hold it.
Unit = dict[str, float]


@dataclass(frozen=True)
class MatchStrength:
    weight: float  # of the query's words that it holds, where the rarest word weighs 1
    words: float  # how many those are
    share: float  # of the query's weight
    focus: float  # weight times share, for the whole query or whichever of its sentences gives more
    asked: float = 0  # its share of a question that stands among other talk, if it holds a telling word of that


class StrengthScorer:
    """Weighs a query's words by how rare they are in the whole of a space."""

    def __init__(self, index: SpaceIndex, query: Query, expansions: dict[str, Expansion]) -> None:
        counted = [each for each in index.kinds.values() if each.kind != Record.Kind.CHANGE]
        self.total = UNSEEN_PASSAGES + sum(each.passage_count for each in counted)
        self.counts = index.count(query.terms, except_kind=Record.Kind.CHANGE)
        self.expansions: dict[str, Unit] = defaultdict(dict)  # their shares, by the search term that they expand
        for term, expansion in expansions.items():
            self.expansions[analysis.to_search_term(expansion.term)][analysis.to_search_term(term)] = expansion.share
        self.search_terms = [analysis.to_search_term(term) for term in (*query.terms, *expansions)]
        self.compounds = find_compounds(query.wording)
        self.units = self.split_units(query.subject)
        self.total_weight = sum(max(unit.values()) for unit in self.units)
        self.sentences = list(map(self.split_units, query.sentences)) if len(query.sentences) > 1 else []
        self.clauses = list(map(self.split_units, query.asking_clauses))
        self.measured: dict[frozenset[str], MatchStrength] = {}

    def rarity(self, term: str) -> float:
        measured = rarity(self.counts[term] or 1, self.total) / rarity(1, self.total)
        return min(measured, EVERYDAY_RARITY) if term in EVERYDAY_TERMS else measured

    def split_units(self, text: str) -> list[Unit]:
        units = [unit for token in dict.fromkeys(extract_content_tokens(text)) for unit in self.split_token(token)]
        return [self.expand_unit(unit) | unit for unit in units]

    def expand_unit(self, unit: Unit) -> Unit:
        return {
            other: share * weight
            for search_term, weight in unit.items()
            for other, share in self.expansions.get(search_term, {}).items()
        }

    def split_token(self, token: str) -> Iterator[Unit]:
        if not analysis.RUN.match(token):
            # A compound holds its parts. Those of a version or an address say nothing without it.
            whole = self.compounds.get(token, token)
            ways = [whole] if token.isdigit() and is_dotted(whole) else [token, whole]
            yield {analysis.to_search_term(way): self.rarity(token) for way in ways}
            return
        for at, character in enumerate(token):
            if character not in CHINESE_FUNCTION_CHARACTERS:
                pairs = [pair for pair in analysis.pairs(token[max(at - 1, 0) : at + 2]) if is_wordlike(pair)]
                alone = (LONE_CHARACTER if pairs else CHARACTER) * self.rarity(character)
                # A pair that the space has is likelier to be the word than one that spans two words.
                known = [pair for pair in pairs if self.counts[pair]] or pairs
                yield {character: alone} | {pair: CHARACTER * self.rarity(pair) for pair in known}

    def held_by(self, text: str) -> frozenset[str]:
        words = analysis.analyse(text)
        return frozenset(search_term for search_term in self.search_terms if search_term in words)

    def measure(self, held: frozenset[str]) -> MatchStrength:
        """The strength of a text that holds these search terms."""
        if held not in self.measured:
            self.measured[held] = self.compute_strength(held)
        return self.measured[held]

    def compute_strength(self, held: frozenset[str]) -> MatchStrength:
        weight, share = _weigh(self.units, held)
        words = sum(
            CHARACTER if analysis.RUN.match(best) else 1
            for unit in self.units
            if (best := max(unit.keys() & held, key=len, default="")) and (len(best) > 1 or len(unit) == 1)
        )
        focus = max([weight * share, *(math.prod(_weigh(units, held)) for units in self.sentences)])
        of_clauses = [_weigh(units, held) for units in self.clauses]
        asked = max((share for weight, share in of_clauses if weight >= TELLING_WORD), default=0)
        return MatchStrength(weight, words, share, focus, asked)


def _weigh(units: list[Unit], held: Set[str]) -> tuple[float, float]:
    """The weight of the units that are held, and its share of them all."""
    weight = sum(max((unit[search_term] for search_term in unit.keys() & held), default=0) for unit in units)
    return weight, weight / (sum(max(unit.values()) for unit in units) or 1)
