"""Tells the items that bear on a query from weak matches."""

from knowledge.recall.items import RecallItem
from spaces.models import Record
from spaces.search.hits import Hit
from spaces.search.query import ASKS, Query
from spaces.search.query.terms import extract_required_terms
from spaces.search.ranking.strength import TELLING_WORD, StrengthScorer

# A match is weak unless it has one of these: this share of the query, two words of this weight, or this likeness.
ENOUGH_SHARE = 0.35
ENOUGH_WEIGHT = 0.9
ENOUGH_SIMILARITY = 0.45
SHARE_OF_BEST = 0.35
ANSWER_AMONG_TALK = 0.99  # of the best rank: the talk may be what the question is about


def is_relevant(hit: Hit, scorer: StrengthScorer) -> bool:
    strength = scorer.measure(hit.held)
    return (
        strength.share >= ENOUGH_SHARE
        or (strength.words >= 2 and strength.weight >= ENOUGH_WEIGHT)
        or hit.similarity >= ENOUGH_SIMILARITY
        or hit.is_latest
        or not (hit.score or hit.held)
        or _has_matching_title(hit.record, scorer)
    )


def only_repeats_query(hit: Hit, query: Query) -> bool:
    """Whether a message only asks the query, as does the prompt that a hook has just stored."""
    is_question = hit.record.kind == Record.Kind.MESSAGE and query.is_sentence and ASKS.search(hit.text)
    return bool(is_question) and extract_required_terms(hit.text) <= extract_required_terms(query.text)


def weigh_against_best(items: list[RecallItem], query: Query) -> None:
    """Mark as weak what is far behind the best item, but not the answer to a question among talk, or a second step."""
    best = max((item.rank for item in items if not (item.is_weak or item.is_elsewhere)), default=0)
    for item in items:
        item.is_weak |= item.rank < SHARE_OF_BEST * best and not item.hit.is_latest
    if answer := _find_best_answer(items):
        answer.is_weak = False
        answer.rank = max(answer.rank, ANSWER_AMONG_TALK * best)
    seeds = {item.hit.passage_id for item in items if not (item.is_weak or query.is_literal)}
    for item in items:
        item.is_weak &= not (item.hit.follows and item.hit.follows in seeds)


def _find_best_answer(items: list[RecallItem]) -> RecallItem | None:
    """Return the item that holds most of a question among small talk. The talk may match far more."""
    answering = [item for item in items if item.strength.asked >= ENOUGH_SHARE and not item.is_elsewhere]
    return max(answering, key=lambda item: (item.strength.asked, item.rank), default=None)


def _has_matching_title(record: Record, scorer: StrengthScorer) -> bool:
    if record.kind not in (Record.Kind.MEMORY, Record.Kind.SOURCE) or not record.current.title:
        return False
    return scorer.measure(scorer.held_by(record.current.title)).weight >= max(TELLING_WORD, scorer.total_weight / 4)
