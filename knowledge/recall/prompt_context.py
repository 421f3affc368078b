"""Chooses what a prompt is given unasked. Most get nothing, since noise in every turn costs more than a miss."""

import re
from dataclasses import dataclass

from changes.recall import Recall
from changes.state.states import ChangeState, deduplicate_changes, find_covered_passages, select_changes_touching
from knowledge.memories.scope import name_other_repository
from knowledge.recall import ranking
from knowledge.recall.items import RecallItem, drop_rejected, mask_items
from knowledge.recall.rejections import Rejections
from spaces.lib import limits
from spaces.models import Addition, Record, Space, Thread
from spaces.search.query import Query
from spaces.search.query.terms import extract_required_terms
from spaces.search.ranking.strength import MatchStrength, StrengthScorer
from spaces.search.scope import Scope

Kind = Record.Kind

CANDIDATES = 20
# How many of each kind. The last two are only named: nobody vouches for their text, and the agent may have a shell.
MOST = {Kind.MEMORY: 3, Kind.MESSAGE: 4, Kind.ANSWER: 1, Kind.SOURCE: 1}
# What a strong match needs. docs/performance.md says how these were chosen.
WEIGHT = 1.3
FOCUS = 0.8
# Less will do for a confirmed memory, and for a prompt that asks about the user's own life or past.
LEEWAY = 0.6
# Raw material is long, so it matches by chance more easily, and another repository's is seldom wanted.
STRICTNESS = 1.5
ABOUT_ONESELF = re.compile(
    r"\b(?:(?:did|have|had|was|were|am) (?:i|we)|my|our|remember|remind)\b|我们?的|记得|上次|之前|以前", re.IGNORECASE
)
NEW_WORDS = 2


@dataclass(frozen=True)
class PromptContext:
    query: str
    repository: str
    items: list[RecallItem]
    changes: list[ChangeState]


def choose_prompt_context(
    space: Space, prompt: str, repository: str, thread: Thread | None, given: list[Addition]
) -> PromptContext:
    """The strong matches outside the prompt's own conversation, but none that its session has been `given`."""
    half = limits.QUERY // 2
    text = prompt if len(prompt) <= limits.QUERY else f"{prompt[: half - 1]}\n{prompt[-half:]}"
    # A model takes longer to load than a hook may wait, and a guess is too weak to be given unasked.
    query = Query(text, by_meaning=False, is_literal=True)
    recall = Recall(space, query)
    others = Scope(except_threads=frozenset([thread.pk] if thread else []))
    found = ranking.recall_items(recall, CANDIDATES, others, kinds=MOST, repository=repository)
    leeway = LEEWAY if ABOUT_ONESELF.search(query.text) else 1
    known = {each.version_id for each in given}
    told = extract_required_terms(query.text)
    items: list[RecallItem] = []
    scorer = recall.strength
    for item in mask_items(drop_rejected(Rejections(space), found.items)):
        item.strength = scorer.measure(item.hit.held)  # Words that were cut out count for nothing.
        kind = Kind(item.record.kind)
        terms = extract_required_terms(item.hit.text)
        has_room = sum(each.record.kind == kind for each in items) < MOST[kind]
        # The same order given last week tells the agent nothing.
        is_news = kind != Kind.MESSAGE or len(terms - told) >= NEW_WORDS
        if has_room and is_news and _is_strong(item, leeway):
            told |= terms if kind == Kind.MESSAGE else set()
            items += [item] if item.record.current_id not in known else []
    matching = [each for each in found.changes if _is_strong_change(each, scorer, repository)]
    changes = deduplicate_changes([*_changes_to(space, given), *matching])
    changes = [each for each in changes if each.change.record.current_id not in known]
    return PromptContext(query.text, repository, items, changes)


def _is_strong(item: RecallItem, leeway: float) -> bool:
    if item.is_elsewhere or item.record.kind in (Kind.ANSWER, Kind.SOURCE):
        return item.strength.words >= 2 and _is_enough(item.strength, leeway * STRICTNESS)
    if item.record.kind == Kind.MEMORY:
        return _is_enough(item.strength, LEEWAY)
    return item.strength.words >= 2 and _is_enough(item.strength, leeway)


def _is_strong_change(change_state: ChangeState, scorer: StrengthScorer, repository: str) -> bool:
    strength = scorer.measure(scorer.held_by(_join_wording(change_state)))
    return _is_enough(strength, LEEWAY * (STRICTNESS if name_other_repository(change_state, repository) else 1))


def _is_enough(strength: MatchStrength, scale: float) -> bool:
    return strength.weight >= WEIGHT * scale and strength.focus >= FOCUS * scale


def _join_wording(change_state: ChangeState) -> str:
    return f"{change_state.title}\n{change_state.body}\n{change_state.old_title}\n{change_state.old_text}"


def _changes_to(space: Space, given: list[Addition]) -> list[ChangeState]:
    """The changes that have retired what a session was told. Its agent would otherwise go on believing it."""
    covered = find_covered_passages(space, {each.version.record_id for each in given}) if given else {}
    return [
        c for each in given for c in select_changes_touching(covered, each.version.record_id, (each.start, each.end))
    ]
