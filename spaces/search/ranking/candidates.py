"""Gathers and scores the passages of one kind that might answer a query."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from itertools import chain, islice

from spaces.db import postings
from spaces.models import Record
from spaces.search.embeddings import state
from spaces.search.index.partitions import KindIndex
from spaces.search.query import Query
from spaces.search.query.related import STATES, Expansion
from spaces.search.query.time.periods import Period
from spaces.search.ranking.scoring import Candidate, Scorer
from spaces.search.reader import PassageReader, PassageRow

MOST_TERMS = 64
MOST_CANDIDATES = 1_000
# How far down the first ranking to look for passages of a named time.
PERIOD_REACH = 1_500
# How far nearness in meaning can lift a passage, as a share of the best score by words.
MEANING_SHARE = 1.0
MEANING_SHARE_OF_SOURCES = 0.5  # A long passage is near many questions, and has words enough to be told by.
MEANING_SHARE_OF_CHAT = 0.4  # Much of a person's talk is on the same few subjects.
# One vector blurs a query of several sentences, and would lift what it only mentions. It then just fills empty places.
MEANING_SHARE_OF_TALK = 0.01
LATEST = 8  # passages for each word of a state


class CandidateSet:
    def __init__(
        self, index: KindIndex, query: Query, expansions: dict[str, Expansion], reader: PassageReader, size: int
    ) -> None:
        """Rank a first batch of `size` passages, which the caller can then read together with other kinds'."""
        self.index = index
        self.query = query
        self.expansions = expansions
        self.reader = reader
        self.size = size
        self.terms = sorted(index.get_terms([*query.terms, *expansions]), key=self._weigh_frequency)[:MOST_TERMS]
        self.scorer = Scorer(index, query, self.terms, expansions)
        self.members: dict[int, Candidate] = {}
        self._batches = self._rank_batches()
        self.first_batch = next(self._batches, [])

    def gather(self, needed: int, period: Period | None = None) -> list[Candidate]:
        """Score passages down the first ranking until `needed` records pass. Excluded rows then cannot fill the set."""
        for ids in chain([self.first_batch], self._batches):
            self._admit(ids)
            records = {each.record_id for each in self.members.values()}
            if len(records) >= needed or len(self.members) >= MOST_CANDIDATES:
                break
        if period:
            self._admit_from_period(period)
        if self.query.asks_about_now and self.query.is_personal and self.index.kind == Record.Kind.MESSAGE:
            self._admit_latest()
        if choice := self.query.embeddings:
            self._fuse_meaning(choice, needed)
        return list(self.members.values())

    def score_slots(self, slots: Collection[int]) -> list[Candidate]:
        return self._score(self.reader.read_slots(slots))

    def score_passages(self, ids: Iterable[int]) -> list[Candidate]:
        return self._score(self.reader.read(ids))

    def load_times(self, candidates: list[Candidate]) -> dict[int, datetime]:
        return self.reader.read_times([candidate.passage_id for candidate in candidates])

    def _rank_batches(self) -> Iterator[list[int]]:
        if self.terms:
            from spaces.search.ranking.first_pass import rank_in_batches  # numpy would slow every start.

            yield from rank_in_batches(self.index, self.terms, self.scorer.weights, self.size)

    def _get_expansion(self, term: postings.Term) -> Expansion:
        """Return the query's term that a term is, or expands."""
        return self.expansions.get(term.text) or Expansion(term.text, 1)

    def _weigh_frequency(self, term: postings.Term) -> float:
        """Return a term's document frequency, made higher the less that term matters to the query."""
        own, share, _is_guess = self._get_expansion(term)
        return term.passages / (share * self.query.terms[own] * self.query.emphasis[own])

    def _admit_from_period(self, period: Period) -> None:
        if self.reader.list_newest(self.index.kind, 1, (period.start, period.end)):
            further = list(islice(chain.from_iterable(self._batches), PERIOD_REACH))
            times = self.reader.read_times(further)
            self._admit([key for key in further if key in times and times[key] in period][: self.size // 2])

    def _admit_latest(self) -> None:
        """Add the last words on the state that is asked about. They may share far less with the question."""
        states = [term for term in self.terms if self._get_expansion(term).term in STATES]
        newest = b"".join(self.index.read_newest(term, LATEST) for term in states)
        self._admit(set(postings.unpack(newest)) - self.members.keys())

    def _fuse_meaning(self, choice: state.Choice, needed: int) -> None:
        """Add the passages that are nearest in meaning, and lift all by how near they are."""
        from spaces.search.embeddings.similarity import measure_similarities

        if not (similarities := measure_similarities(choice, self.index.keys, self.query.text)):
            return
        if self.index.kind == Record.Kind.MESSAGE:
            similarities = similarities.in_conversation()
        for ids in similarities.batches(self.size // 2, self.query.least_similarity):
            self._admit(key for key in ids if key not in self.members)
            if len(self.members.keys() & ids) >= min(needed, len(ids)):
                break
        scale = max((each.score for each in self.members.values()), default=0) or 1
        share = self._choose_meaning_share()
        for candidate, (cosine, score) in zip(self.members.values(), similarities.of(list(self.members)), strict=True):
            candidate.similarity = cosine
            candidate.score += share * scale * max(score, 0)

    def _choose_meaning_share(self) -> float:
        if self.index.kind in (Record.Kind.MESSAGE, Record.Kind.ANSWER):
            return MEANING_SHARE_OF_TALK if len(self.query.sentences) > 1 else MEANING_SHARE_OF_CHAT
        return MEANING_SHARE_OF_SOURCES if self.index.kind == Record.Kind.SOURCE else MEANING_SHARE

    def _admit(self, ids: Iterable[int]) -> None:
        self.members |= {each.passage_id: each for each in self.score_passages(ids)}

    def _score(self, rows: list[PassageRow]) -> list[Candidate]:
        candidates = [Candidate(*row) for row in rows]
        for candidate in candidates:
            self.scorer.score(candidate)
        return candidates
