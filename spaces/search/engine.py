"""Searches a space's index. It knows nothing of changes: `changes.recall.Recall` adds those."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from spaces import visibility
from spaces.models import Record, Space
from spaces.search.hits import Hit, load_hits
from spaces.search.index.partitions import SpaceIndex
from spaces.search.query import Query
from spaces.search.query.related import Expansion
from spaces.search.query.time.periods import Period
from spaces.search.ranking import priors, selection
from spaces.search.ranking.candidates import CandidateSet
from spaces.search.ranking.rerank import pick_best, rerank
from spaces.search.ranking.scoring import Candidate, Scorer
from spaces.search.ranking.strength import StrengthScorer
from spaces.search.reader import PassageReader
from spaces.search.scope import EVERYTHING, Scope

CANDIDATES = 64
# The kinds whose time is when they were said or written.
DATED_KINDS = (Record.Kind.MESSAGE, Record.Kind.ANSWER, Record.Kind.SUMMARY_ITEM, Record.Kind.SOURCE)

# Passages' keys in order, each with the fields that ranking gives its hit.
_Ranked = dict[int, dict[str, Any]]


class Search:
    """One query in one space. Its partitions, terms and expansions are loaded once, however often it is run."""

    def __init__(self, space: Space, query: Query | str, *conditions: str) -> None:
        """`conditions` are SQL that every passage must pass, beside those of a scope."""
        self.conditions = conditions
        self.space = space
        self.query = Query.of(query)

    @cached_property
    def index(self) -> SpaceIndex:
        return SpaceIndex(self.space)

    @cached_property
    def expansions(self) -> dict[str, Expansion]:
        return self.query.expand(self.index)

    @cached_property
    def strength(self) -> StrengthScorer:
        return StrengthScorer(self.index, self.query, self.expansions)

    def find(self, kind: str, limit: int, scope: Scope = EVERYTHING) -> list[Hit]:
        return self.find_all([kind], limit, scope)[kind]

    def find_all(self, kinds: Collection[str], limit: int, scope: Scope = EVERYTHING) -> dict[str, list[Hit]]:
        """Return the best passages of each kind, or for an empty query the newest. The kinds are read together."""
        reader = PassageReader(self.space, scope, self.conditions, self.query.filters)
        wanted = list(filter(self.query.filters.allows, kinds))
        if self.query.text:
            sets = [self._open(kind, reader, max(CANDIDATES, 2 * limit)) for kind in wanted if kind in self.index.kinds]
            reader.read(key for each in sets for key in each.first_batch)
            ranked = {each.index.kind: self._rank(each, limit, scope) for each in sets}
        else:
            visible = [kind for kind in wanted if not visibility.hides_kind(self.space, kind)]
            ranked = {kind: {key: {} for key in reader.list_newest(kind, limit)} for kind in visible}
        hits = load_hits({key: fields for own in ranked.values() for key, fields in own.items()})
        return {kind: [hits[key] for key in ranked.get(kind, ()) if key in hits] for kind in kinds}

    def find_keys(self, kind: str, limit: int, scope: Scope = EVERYTHING) -> list[int]:
        """Return the keys of the best records. It is lighter than `find`, for a side list."""
        if kind not in self.index.kinds:
            return []
        candidate_set = self._open(kind, PassageReader(self.space, scope, self.conditions), 3 * limit)
        candidates = list(filter(candidate_set.scorer.is_match, candidate_set.gather(limit)))
        priors.put_guesses_last(candidates)
        return [candidate.record_id for candidate in pick_best(candidates, limit, once=True)]

    def _open(self, kind: str, reader: PassageReader, size: int) -> CandidateSet:
        return CandidateSet(self.index.kinds[kind], self.query, self.expansions, reader, size)

    def _rank(self, candidate_set: CandidateSet, limit: int, scope: Scope) -> _Ranked:
        period = self.query.period if candidate_set.index.kind in DATED_KINDS else None
        if period and self.query.names_only_time and (listed := self._list_period(candidate_set, period, limit)):
            return listed
        return _describe(rerank(candidate_set, limit, period, once=scope.one_per_source), candidate_set.scorer)

    def _list_period(self, candidate_set: CandidateSet, period: Period, limit: int) -> _Ranked:
        """Return what was said in a period, newest first, in turn with what has the period's words.

        "May 2 people share a desk?" has the words of 2 May. Nothing is returned if nothing was said.
        """
        spans = reversed(period.spans)
        then = [
            key for span in spans for key in candidate_set.reader.list_newest(candidate_set.index.kind, limit, span)
        ]
        if not then:
            return {}
        candidates = candidate_set.gather(limit) if self.query.time_term else []
        best = pick_best([each for each in candidates if self.query.time_term in each.words], limit, once=True)
        worded = _describe(best, candidate_set.scorer)
        others = [key for key in dict.fromkeys(then) if key not in worded]
        return {key: worded.get(key, {}) for key in selection.alternate(others, list(worded))[:limit]}


def _describe(candidates: list[Candidate], scorer: Scorer) -> _Ranked:
    return {
        candidate.passage_id: {
            "score": candidate.score,
            "coverage": candidate.coverage,
            "similarity": candidate.similarity,
            "by_context": candidate.by_context,
            "matched": scorer.matched_words(candidate),
            "held": frozenset(candidate.held),
            "is_guess": candidate.is_guess,
            "is_latest": candidate.is_latest,
            "follows": candidate.follows,
            "has_siblings": candidate.has_siblings,
        }
        for candidate in candidates
    }
