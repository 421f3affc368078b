"""Finds the passages that have every word of a query, unranked, as the library and the star map do."""

from dataclasses import dataclass

from django.db.models import QuerySet

from spaces.db import postings
from spaces.db.lists import any_of
from spaces.models import Passage, Space
from spaces.search.index import analysis
from spaces.search.index.partitions import SpaceIndex
from spaces.search.query import Query
from spaces.search.query.terms import extract_content_words, extract_required_terms, is_dotted
from spaces.search.reader import PassageReader
from spaces.search.scope import Scope

# The sets of terms, any one of which makes a word. The first is the word as it was typed.
Ways = list[set[str]]


@dataclass(frozen=True)
class Matches:
    exact: set[int]
    near: set[int]  # those that need a guess at the spelling, or hold a compound only in parts

    def passages(self, *, near: bool = True) -> QuerySet[Passage]:
        return Passage.objects.filter(pk__in=any_of(self.exact | self.near if near else self.exact))


def find_with_all_words(space: Space, kind: str, query: Query | str) -> Matches:
    query = Query.of(query)
    if not query.filters.allows(kind):
        return Matches(set(), set())
    if not query.filters:
        return _look_up(space, kind, query)
    everything = Passage.objects.filter(record__space=space, record__kind=kind).values_list("pk", flat=True)
    found = _look_up(space, kind, query) if query.text else Matches(set(everything), set())
    reader = PassageReader(space, Scope(with_unconfirmed=True), filters=query.filters)
    allowed = {row.passage_id for row in reader.read(found.exact | found.near)}
    return Matches(found.exact & allowed, found.near & allowed)


def _look_up(space: Space, kind: str, query: Query) -> Matches:
    index = SpaceIndex(space)
    words = _list_word_forms(index, query)
    if not words or kind not in index.kinds:
        return Matches(set(), set())
    texts = {term for ways in words for way in ways for term in way}
    index.look_up(texts)
    own = index.kinds[kind]
    lists = {term: set(postings.unpack(packed)) for term, packed in own.read_all(own.get_terms(texts)).items()}

    def holding(way: set[str]) -> set[int]:
        return set.intersection(*(lists.get(term, set()) for term in way))

    exact = set.intersection(*(holding(ways[0]) for ways in words))
    return Matches(exact, set.intersection(*(set[int]().union(*map(holding, ways)) for ways in words)) - exact)


def _list_word_forms(index: SpaceIndex, query: Query) -> list[Ways]:
    required = extract_required_terms(query.text)
    words = []
    guesses = [(term, expansion.term) for term, expansion in query.expand(index).items() if expansion.is_guess]
    for word in dict.fromkeys(extract_content_words(query.text)):
        whole, *parts = analysis.analyse(word).split()
        if not analysis.RUN.match(whole) and whole in required:
            in_parts = {whole} if is_dotted(whole) else set(parts or [whole])
            words.append([{whole}, in_parts, *({term} for term, typed in guesses if typed == whole)])
    unspaced = set(filter(analysis.RUN.match, required))
    return [*words, [unspaced]] if unspaced else words
