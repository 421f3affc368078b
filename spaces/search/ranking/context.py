"""What a message gains from the conversation around it."""

import re
from collections import defaultdict

from spaces.search.ranking.scoring import Candidate, Scorer

SEEDS = 10
DISTANCES = (-2, -1, 1, 2)
# The share of a neighbour's terms that a message borrows. It borrows only those that it lacks.
BORROWED = 0.3
# A message that answers a question is about whatever the question was about.
ANSWER_SHARE = 0.7
SESSION_SHARE = 0.15
# The message that brings a word into a conversation tells of it. Those after it mostly refer back.
FIRST_MENTION = 0.2
REFERS_BACK = re.compile(
    r" (?:(?:it|that|this|they|those|he|she|yes|yeah|no|also|becaus) |[它他她这那对嗯也还]|因为|是的)"
)


def list_neighbour_slots(candidates: list[Candidate]) -> set[int]:
    """The places around the best messages that are not candidates yet."""
    seeds = sorted(candidates, key=lambda candidate: -candidate.score)[:SEEDS]
    return {seed.slot - distance for seed in seeds for distance in DISTANCES} - {each.slot for each in candidates}


def add_context(candidates: list[Candidate], neighbours: list[Candidate], scorer: Scorer) -> list[Candidate]:
    """Rescore candidates by their conversations, and add the neighbours that match or carry on from a match."""
    by_slot = {candidate.slot: candidate for candidate in [*neighbours, *candidates]}
    matches = {slot: candidate for slot, candidate in by_slot.items() if scorer.is_match(candidate)}
    sessions = _score_sessions(list(matches.values()))
    firsts = _find_first_mentions(matches)
    beside_a_match = {slot - distance for slot in matches for distance in DISTANCES}
    kept = []
    for slot, candidate in by_slot.items():
        previous = matches.get(slot - 1)
        if slot not in matches:
            if not previous or not ("?" in previous.words or REFERS_BACK.match(candidate.words)):
                continue
            candidate.by_context = True
        if slot in beside_a_match:
            candidate.borrowed = _borrow_terms(candidate, matches)
        candidate.score += sum(candidate.borrowed.values()) + SESSION_SHARE * sessions[candidate.thread_id]
        candidate.score += FIRST_MENTION * firsts.get(slot, 0)
        kept.append(candidate)
    return kept


def _borrow_terms(candidate: Candidate, matches: dict[int, Candidate]) -> dict[str, float]:
    best: dict[str, float] = {}
    for distance in DISTANCES:
        if not (neighbour := matches.get(candidate.slot + distance)):
            continue
        asked = neighbour.questions if distance == -1 else ""
        for search_term, gain in neighbour.gains.items():
            if search_term not in candidate.gains:
                best[search_term] = max(
                    gain * (BORROWED + ANSWER_SHARE * (search_term in asked)), best.get(search_term, 0)
                )
    return best


def _find_first_mentions(matches: dict[int, Candidate]) -> dict[int, float]:
    """By slot, the gains of the terms that no earlier match in the same conversation has."""
    said: dict[int, set[str]] = defaultdict(set)
    firsts = {}
    for slot, candidate in sorted(matches.items()):
        earlier = said[candidate.thread_id]
        firsts[slot] = sum([gain for search_term, gain in candidate.gains.items() if search_term not in earlier])
        earlier.update(candidate.gains)
    return firsts


def _score_sessions(matches: list[Candidate]) -> dict[int | None, float]:
    """How much of the query each conversation holds, anywhere in it."""
    best: dict[int | None, dict[str, float]] = defaultdict(dict)
    for candidate in matches:
        gains = best[candidate.thread_id]
        for search_term, gain in candidate.gains.items():
            if gain > gains.get(search_term, 0):
                gains[search_term] = gain
    return {thread_id: sum(gains.values()) for thread_id, gains in best.items()}
