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
from spaces.search.index.partitions import Shelves
from spaces.search.query import Query
from spaces.search.query.related import STATES, StandIn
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
    def __init__(self, shelves: Shelves, query: Query, stand_ins: dict[str, StandIn], allowed: Q) -> None:
        self.shelves, self.query, self.stand_ins, self.allowed = shelves, query, stand_ins, allowed
        self.terms = sorted(shelves.look_up([*query.terms, *stand_ins]), key=self.dullness)[:MOST_TERMS]
        self.scorer = Scorer(shelves, query, self.terms, stand_ins)
        self.members: dict[int, Candidate] = {}

    @classmethod
    def open(cls, space: Space, kind: str, query: Query, allowed: Q) -> "CandidateSet | None":
        shelves = Shelves(space, kind)
        return cls(shelves, query, query.stand_ins(space), allowed) if shelves else None

    def standing_of(self, term: postings.Term) -> StandIn:
        """The query's term that a term is, or stands in for."""
        return self.stand_ins.get(term.text) or StandIn(term.text, 1)

    def dullness(self, term: postings.Term) -> float:
        own, share, _is_guess = self.standing_of(term)
        return term.passages / (share * self.query.terms[own] * self.query.emphasis[own])

    def gather(self, size: int, needed: int, period: Period | None = None) -> list[Candidate]:
        """Score passages down the first ranking until `needed` records pass. Excluded rows then cannot fill the set."""
        from spaces.search.ranking.first_pass import ranked_batches  # numpy would slow every start.

        batches = ranked_batches(self.shelves, self.terms, self.scorer.weights, size) if self.terms else iter(())
        for ids in batches:
            self.admit(ids)
            if (
                len({each.record_id for each in self.members.values()}) >= needed
                or len(self.members) >= MOST_CANDIDATES
            ):
                break
        if (
            period
            and Record.objects.filter(period.on("at"), space=self.shelves.space_id, kind=self.shelves.kind).exists()
        ):
            further = list(islice(chain.from_iterable(batches), PERIOD_REACH))
            dated = Passage.objects.filter(period.on("record__at"), pk__in=any_of(further))
            within = set(dated.values_list("pk", flat=True))
            self.admit([pk for pk in further if pk in within][: size // 2])
        if self.query.asks_about_now and self.query.is_personal and self.shelves.kind == Record.Kind.MESSAGE:
            self.admit_latest()
        if choice := self.query.embeddings:
            self.fuse(choice, size // 2, needed)
        return list(self.members.values())

    def admit_latest(self) -> None:
        """Add the last words on the state that is asked about. They may share far less with the question.

        Anyone but the asker has a name, which finds what was said of them.
        """
        states = [term for term in self.terms if self.standing_of(term).term in STATES]
        newest = b"".join(self.shelves.read_newest(term, LATEST) for term in states)
        self.admit(set(postings.unpack(newest)) - self.members.keys())

    def fuse(self, choice: state.Choice, size: int, needed: int) -> None:
        """Add the passages that are nearest in meaning, and lift all by how near they are."""
        from spaces.search.embeddings.similarity import similarities_to

        if not (similarities := similarities_to(choice, self.shelves.keys, self.query.text)):
            return
        if self.shelves.kind == Record.Kind.MESSAGE:
            similarities = similarities.in_conversation()
        for ids in similarities.batches(size):
            self.admit(pk for pk in ids if pk not in self.members)
            if len(self.members.keys() & ids) >= min(needed, len(ids)):
                break
        scale = max((each.score for each in self.members.values()), default=0) or 1
        share = MEANING_SHARE_OF_SOURCES if self.shelves.kind == Record.Kind.SOURCE else MEANING_SHARE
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

    def times_of(self, candidates: list[Candidate]) -> dict[int, datetime]:
        return dict(TIMES(ids=[candidate.record_id for candidate in candidates]))
