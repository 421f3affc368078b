"""Gathers and scores the passages that might answer a query."""

from collections.abc import Collection, Iterable
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from django.db.models import Q

from spaces.db import postings
from spaces.db.lists import any_of
from spaces.db.prepared import Prepared, list_parameter
from spaces.models import Passage, Record, Space
from spaces.search.embeddings import state
from spaces.search.index.partitions import Partitions
from spaces.search.query import Query
from spaces.search.query.related import STATES, Expansion
from spaces.search.query.time.periods import Period
from spaces.search.ranking.scoring import Candidate, Scorer

MOST_TERMS = 64
MOST_CANDIDATES = 1_000
# How far down the first ranking to look for passages of a named time.
PERIOD_REACH = 1_500
# A long passage is near many questions in meaning, and has words enough to be told by.
MEANING_SHARE, MEANING_SHARE_OF_SOURCES = 1.0, 0.5
LATEST = 8  # passages for each word of a state

TIMES = Prepared(lambda: Record.objects.filter(pk__in=list_parameter("ids")).values_list("pk", "at"))


@lru_cache(maxsize=32)
def passage_reader(allowed: Q, key: str) -> Prepared[Any]:
    passages = Passage.objects.filter(allowed, **{f"{key}__in": list_parameter("keys")})
    return Prepared(lambda: passages.values_list("pk", "record_id", "slot", "length", "heading", "words"))


class CandidateSet:
    def __init__(self, partitions: Partitions, query: Query, expansions: dict[str, Expansion], allowed: Q) -> None:
        self.partitions, self.query, self.expand, self.allowed = partitions, query, expansions, allowed
        self.terms = sorted(partitions.look_up([*query.terms, *expansions]), key=self.document_frequency)[:MOST_TERMS]
        self.scorer = Scorer(partitions, query, self.terms, expansions)
        self.members: dict[int, Candidate] = {}

    @classmethod
    def open(cls, space: Space, kind: str, query: Query, allowed: Q) -> "CandidateSet | None":
        partitions = Partitions(space, kind)
        return cls(partitions, query, query.expand(space), allowed) if partitions else None

    def get_expansion(self, term: postings.Term) -> Expansion:
        """The query's term that a term is, or stands in for."""
        return self.expand.get(term.text) or Expansion(term.text, 1)

    def document_frequency(self, term: postings.Term) -> float:
        own, share, _is_guess = self.get_expansion(term)
        return term.passages / (share * self.query.terms[own] * self.query.emphasis[own])

    def gather(self, size: int, needed: int, period: Period | None = None) -> list[Candidate]:
        """Score passages down the first ranking until `needed` records pass. Excluded rows then cannot fill the set."""
        from spaces.search.ranking.first_pass import ranked_batches  # numpy would slow every start.

        batches = ranked_batches(self.partitions, self.terms, self.scorer.weights, size) if self.terms else iter(())
        for ids in batches:
            self.admit(ids)
            if (
                len({each.record_id for each in self.members.values()}) >= needed
                or len(self.members) >= MOST_CANDIDATES
            ):
                break
        if (
            period
            and Record.objects.filter(
                period.on("at"), space=self.partitions.space_id, kind=self.partitions.kind
            ).exists()
        ):
            further = list(islice(chain.from_iterable(batches), PERIOD_REACH))
            dated = Passage.objects.filter(period.on("record__at"), pk__in=any_of(further))
            within = set(dated.values_list("pk", flat=True))
            self.admit([pk for pk in further if pk in within][: size // 2])
        if self.query.asks_about_now and self.query.is_personal and self.partitions.kind == Record.Kind.MESSAGE:
            self.admit_latest()
        if choice := self.query.embeddings:
            self.fuse(choice, size // 2, needed)
        return list(self.members.values())

    def admit_latest(self) -> None:
        """Add the last words on the state that is asked about. They may share far less with the question.

        Anyone but the asker has a name, which finds what was said of them.
        """
        states = [term for term in self.terms if self.get_expansion(term).term in STATES]
        newest = b"".join(self.partitions.read_newest(term, LATEST) for term in states)
        self.admit(set(postings.unpack(newest)) - self.members.keys())

    def fuse(self, choice: state.Choice, size: int, needed: int) -> None:
        """Add the passages that are nearest in meaning, and lift all by how near they are."""
        from spaces.search.embeddings.similarity import similarities_to

        if not (similarities := similarities_to(choice, self.partitions.keys, self.query.text)):
            return
        if self.partitions.kind == Record.Kind.MESSAGE:
            similarities = similarities.in_conversation()
        for ids in similarities.batches(size):
            self.admit(pk for pk in ids if pk not in self.members)
            if len(self.members.keys() & ids) >= min(needed, len(ids)):
                break
        scale = max((each.score for each in self.members.values()), default=0) or 1
        share = MEANING_SHARE_OF_SOURCES if self.partitions.kind == Record.Kind.SOURCE else MEANING_SHARE
        for candidate, (cosine, score) in zip(self.members.values(), similarities.of(list(self.members)), strict=True):
            candidate.similarity = cosine
            candidate.score += share * scale * max(score, 0)

    def admit(self, ids: Iterable[int]) -> None:
        self.members |= {each.passage_id: each for each in self.with_ids(list(ids))}

    def at_slots(self, slots: Collection[int]) -> list[Candidate]:
        return self.scored("slot", list(slots)) if slots else []

    def with_ids(self, ids: Collection[int]) -> list[Candidate]:
        return self.scored("pk", list(ids)) if ids else []

    def scored(self, key: str, values: list[int]) -> list[Candidate]:
        candidates = [Candidate(*row) for row in passage_reader(self.allowed, key)(keys=values)]
        for candidate in candidates:
            self.scorer.score(candidate)
        return candidates

    def load_times(self, candidates: list[Candidate]) -> dict[int, datetime]:
        return dict(TIMES(ids=[candidate.record_id for candidate in candidates]))
