"""Finds the words of sources that say an old statement. Covering them withholds nothing, and only marks them."""

from collections.abc import Iterator

from changes.coverage.covers import RecordSpan
from changes.coverage.repeats import share
from changes.recall import Recall
from spaces.lib import limits
from spaces.lib.sentences import split_clauses, split_sentences
from spaces.lib.spans import Span
from spaces.models import Record, Space
from spaces.search.highlight import find_best_sentence
from spaces.search.query import Query
from spaces.search.query.terms import extract_required_terms

PASSAGES = 20


def find_in_sources(space: Space, text: str, least: float = 0) -> Iterator[RecordSpan]:
    """Of each matching passage, the parts that say a text, or else its best sentence if that has `least` of it."""
    query = Query(text[: limits.QUERY], is_literal=True)
    terms = extract_required_terms(text)
    for hit in Recall(space, query).find(Record.Kind.SOURCE, PASSAGES):
        spans = list(_find_restatements(hit.text, text))
        if not spans and (best := find_best_sentence(hit.text, text)):
            spans = [best] if share(terms, extract_required_terms(hit.text[slice(*best)])) >= least else []
        yield from (RecordSpan(hit.record, hit.start + start, hit.start + end) for start, end in spans)


def _find_restatements(passage: str, text: str) -> Iterator[Span]:
    """The sentences of a passage that say a text, and the clauses of the others that do."""
    for start, end in split_sentences(passage):
        sentence = passage[start:end]
        parts = [(0, len(sentence))] if says_same(sentence, text) else split_clauses(sentence)
        yield from ((start + low, start + high) for low, high in parts if says_same(sentence[low:high], text))


def says_same(one: str, other: str) -> bool:
    """Whether two texts differ only in case, punctuation and markup, such as a note's bullets and links."""
    return _keep_letters(one) == _keep_letters(other) != ""


def _keep_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
