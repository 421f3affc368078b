"""What a search returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Substr

from spaces.db.prepared import Prepared, list_parameter
from spaces.models import Passage, Record, Space
from spaces.search.ranking.scoring import Candidate, Scorer


@dataclass(frozen=True)
class Hit:
    record: Record  # with its thread and its current version, whose body is deferred
    start: int
    end: int
    text: str
    is_whole: bool
    passage_id: int = 0
    score: float = 0.0
    coverage: float = 0.0  # the share of the query that it holds
    similarity: float = 0.0  # of meaning, when embeddings are on
    by_context: bool = False
    is_guess: bool = False  # it holds a word that the query may have been meant to have
    is_latest: bool = False  # the last statement on what a question about now asks
    follows: int = 0  # the passage of an earlier hit, whose own words led to it
    has_siblings: bool = False  # other passages of its record match too, and were left out
    # The whole words of the query that it holds, as search terms, each with a rarity from 0 to 1.
    matched: Mapping[str, float] = field(default_factory=dict)
    held: frozenset[str] = frozenset()  # every term of the query, or expansion for one, that it holds, as search terms

    @classmethod
    def opening(cls, record: Record, size: int) -> "Hit":
        """The start of a record that is given without a search."""
        text = record.current.body[:size]
        return cls(record, 0, len(text), text, is_whole=len(text) == len(record.current.body))

    def within(self, start: int, end: int, words: str) -> "Hit":
        """A part of the hit, by offsets in its text. `words` is that part, analysed."""
        text, held = self.text[start:end], frozenset(search_term for search_term in self.held if search_term in words)
        return replace(self, start=self.start + start, end=self.start + end, text=text, is_whole=False, held=held)

    @property
    def likeness(self) -> float:
        """How alike the hit and the query are, from 0 to 1, by words or meaning."""
        return max(self.coverage, self.likeness_of_meaning)

    @property
    def likeness_of_meaning(self) -> float:
        """The cosine, less the 0.4 that unrelated texts can have, on a scale up to 1."""
        return (self.similarity - 0.4) / 0.6


def with_text() -> QuerySet[Passage]:
    """Passages with their text. The text is cut in the database, since a source's body can run to megabytes."""
    return (
        Passage.objects.select_related("record__current", "record__thread")
        .defer("heading", "words", "record__aliases", "record__current__body")
        .annotate(text=Substr("record__current__body", F("start") + 1, F("end") - F("start") + 1))
    )


WITH_TEXT = Prepared(lambda: with_text().filter(pk__in=list_parameter("ids")))


def to_hit(passage: Any, **ranking: Any) -> Hit:
    """A passage from `with_text` as a hit.

    The one character that was read past the end tells whether the body goes on.
    """
    size = passage.end - passage.start
    is_whole = passage.start == 0 and len(passage.text) == size
    return Hit(passage.record, passage.start, passage.end, passage.text[:size], is_whole, passage.pk, **ranking)


def load_hits(candidates: list[Candidate], scorer: Scorer) -> list[Hit]:
    if not candidates:
        return []
    passages = {row.pk: row for row in WITH_TEXT(ids=[candidate.passage_id for candidate in candidates])}
    return [
        to_hit(
            passages[candidate.passage_id],
            score=candidate.score,
            coverage=candidate.coverage,
            similarity=candidate.similarity,
            by_context=candidate.by_context,
            matched=scorer.matched_words(candidate),
            held=frozenset(candidate.held),
            is_guess=candidate.is_guess,
            is_latest=candidate.is_latest,
            follows=candidate.follows,
        )
        for candidate in candidates
        if candidate.passage_id in passages  # Another process may have deleted it meanwhile.
    ]


def newest(space: Space, kind: str, limit: int, allowed: Q) -> list[Hit]:
    earlier = Passage.objects.filter(record=OuterRef("record"), start__lt=OuterRef("start"))
    first_passages = with_text().filter(allowed, ~Exists(earlier), record__space=space, record__kind=kind)
    return [to_hit(passage) for passage in first_passages.order_by("-record__at", "-record__id")[:limit]]
