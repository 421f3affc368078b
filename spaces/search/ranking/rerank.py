"""Orders the candidates of one kind, by what their words and their circumstances say."""

from collections import Counter
from operator import attrgetter

from spaces.models import Record
from spaces.search.query.time.periods import Period
from spaces.search.ranking import context, priors, selection
from spaces.search.ranking.candidates import CandidateSet
from spaces.search.ranking.scoring import Candidate

# A record's further passages must be much better than another record's first.
REPEAT_DISCOUNT = 0.6
_BY_SCORE = attrgetter("score", "passage_id")


def rerank(candidate_set: CandidateSet, limit: int, period: Period | None, *, once: bool) -> list[Candidate]:
    """Return the best candidates in order. Only a source gives several passages, and with `once` it gives one."""
    kind = candidate_set.index.kind
    candidates = candidate_set.gather(limit, period)
    if kind == Record.Kind.MESSAGE:
        candidates = _weigh_as_messages(candidates, candidate_set)
    else:
        candidates = list(filter(candidate_set.scorer.is_match, candidates))
    if period:
        priors.weigh_time(candidates, candidate_set.load_times(candidates), period)
    priors.put_guesses_last(candidates)
    if kind == Record.Kind.MESSAGE and candidate_set.query.is_sentence:
        return selection.choose(pick_best(candidates, len(candidates), once=True), candidate_set, limit)
    best = pick_best(candidates, limit, once=once or kind != Record.Kind.SOURCE)
    if once and kind == Record.Kind.SOURCE:
        matches = Counter(candidate.record_id for candidate in candidates)
        for candidate in best:
            candidate.has_siblings = matches[candidate.record_id] > 1
    return best


def pick_best(candidates: list[Candidate], limit: int, *, once: bool) -> list[Candidate]:
    ranked = sorted(candidates, key=_BY_SCORE, reverse=True)
    if once:
        best = {candidate.record_id: candidate for candidate in reversed(ranked)}
        return [candidate for candidate in ranked if best[candidate.record_id] is candidate][:limit]
    seen: Counter[int] = Counter()
    for candidate in ranked:
        candidate.score *= REPEAT_DISCOUNT ** seen[candidate.record_id]
        seen[candidate.record_id] += 1
    return sorted(ranked, key=_BY_SCORE, reverse=True)[:limit]


def _weigh_as_messages(candidates: list[Candidate], candidate_set: CandidateSet) -> list[Candidate]:
    neighbours = candidate_set.score_slots(context.list_neighbour_slots(candidates))
    candidates = context.add_context(candidates, neighbours, candidate_set.scorer)
    priors.weigh_messages(candidates, candidate_set.query.text)
    if candidate_set.query.asks_about_now:
        times = candidate_set.load_times(candidates)
        priors.weigh_latest(candidates, times, candidate_set.scorer, candidate_set.query)
    return candidates
