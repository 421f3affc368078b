"""Searches one partition. It knows nothing of changes or switches: recall, in the changes app, supplies those."""

from collections import Counter
from dataclasses import replace

from django.db.models import Q

from spaces.models import Record, Space
from spaces.search import hits
from spaces.search.hits import Hit
from spaces.search.query import Query
from spaces.search.query.time.periods import Period
from spaces.search.ranking import context, priors, selection
from spaces.search.ranking.candidates import CandidateSet
from spaces.search.ranking.scoring import Candidate

CANDIDATES = 64
# A record's further passages must be much better than another record's first.
REPEAT_DISCOUNT = 0.6
# The kinds whose time is when they were said. A source's is only when it was added.
DATED_KINDS = (Record.Kind.MESSAGE, Record.Kind.ANSWER, Record.Kind.SUMMARY_ITEM)


def search(space: Space, kind: str, query: Query, limit: int, allowed: Q, *, once: bool = False) -> list[Hit]:
    """The best passages that pass `allowed`, a condition on Passage; for an empty query, the newest.

    Only a source can give several passages, and with `once` it too gives only its best.
    """
    if not query.text:
        return hits.newest(space, kind, limit, allowed)
    period = query.period if kind in DATED_KINDS else None
    if query.names_only_time and period and (listed := _list_period(space, kind, query, period, limit, allowed)):
        return listed
    if not (candidate_set := CandidateSet.open(space, kind, query, allowed)):
        return []
    candidates = candidate_set.gather(max(CANDIDATES, 2 * limit), limit, period)
    if kind == Record.Kind.MESSAGE:
        candidates = weigh_as_messages(candidates, candidate_set)
    else:
        candidates = list(filter(candidate_set.scorer.is_match, candidates))
    if period:
        priors.weigh_time(candidates, candidate_set.load_times(candidates), period)
    priors.put_guesses_last(candidates)
    if kind == Record.Kind.MESSAGE and query.is_sentence:
        best = selection.choose(pick_best(candidates, len(candidates), once=True), candidate_set, limit)
    else:
        best = pick_best(candidates, limit, once=once or kind != Record.Kind.SOURCE)
    found = hits.load_hits(best, candidate_set.scorer)
    if once and kind == Record.Kind.SOURCE:
        matches = Counter(candidate.record_id for candidate in candidates)
        found = [replace(hit, has_siblings=matches[hit.record.pk] > 1) for hit in found]
    return found


def _list_period(space: Space, kind: str, query: Query, period: Period, limit: int, allowed: Q) -> list[Hit]:
    """What was said in a period, newest first, in turn with what has the period's words. Empty if nothing was said."""
    if not (then := hits.newest(space, kind, limit, allowed & period.on("record__at"))):
        return []
    worded = _find_time_as_words(space, kind, query, limit, allowed)
    taken = {hit.record.pk for hit in worded}
    return selection.alternate([hit for hit in then if hit.record.pk not in taken], worded)[:limit]


def _find_time_as_words(space: Space, kind: str, query: Query, limit: int, allowed: Q) -> list[Hit]:
    """The passages that have the words of the query's time, as "May 2 people share a desk?" has those of 2 May."""
    if not query.time_term or not (candidate_set := CandidateSet.open(space, kind, query, allowed)):
        return []
    candidates = candidate_set.gather(max(CANDIDATES, 2 * limit), limit)
    worded = [candidate for candidate in candidates if query.time_term in candidate.words]
    return hits.load_hits(pick_best(worded, limit, once=True), candidate_set.scorer)


def weigh_as_messages(candidates: list[Candidate], candidate_set: CandidateSet) -> list[Candidate]:
    query, scorer = candidate_set.query, candidate_set.scorer
    candidates = context.add_context(candidates, candidate_set.at_slots(context.neighbour_slots(candidates)), scorer)
    priors.weigh_messages(candidates, query.text)
    if query.asks_about_now:
        priors.weigh_latest(candidates, candidate_set.load_times(candidates), scorer, query)
    return candidates


def best_records(space: Space, kind: str, query: Query, limit: int, allowed: Q) -> list[int]:
    """The keys of the best records. It is lighter than `search`, for a side list."""
    if not (candidate_set := CandidateSet.open(space, kind, query, allowed)):
        return []
    candidates = list(filter(candidate_set.scorer.is_match, candidate_set.gather(3 * limit, limit)))
    priors.put_guesses_last(candidates)
    return [candidate.record_id for candidate in pick_best(candidates, limit, once=True)]


def pick_best(candidates: list[Candidate], limit: int, *, once: bool) -> list[Candidate]:
    seen: Counter[int] = Counter()
    kept = []
    for candidate in sorted(candidates, key=best_first):
        if not (once and seen[candidate.record_id]):
            candidate.score *= REPEAT_DISCOUNT ** seen[candidate.record_id]
            kept.append(candidate)
        seen[candidate.record_id] += 1
    return sorted(kept, key=best_first)[:limit]


def best_first(candidate: Candidate) -> tuple[float, int]:
    return -candidate.score, -candidate.passage_id
