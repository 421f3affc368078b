"""Memories with no model: the user's own statements, proposed in their words."""

from knowledge.suggestions.corrections import is_correction, needs_agent, sets_a_task
from knowledge.suggestions.neighbours import Neighbours, find_contradicted, find_rival
from knowledge.suggestions.parts import Part, find_replaced
from knowledge.suggestions.precedents import is_confirmed
from knowledge.suggestions.proposing import count_sessions, is_suggested_change, list_in_order, list_repeated
from knowledge.suggestions.replacement import (
    Withdrawn,
    hand_on,
    turn_into_memory,
    withdraw_repeated,
    withdraw_reversal,
)
from knowledge.suggestions.services import LIMIT, Noticed, count_waiting, set_enabled, suggest, suggest_from_prompt
from knowledge.suggestions.statements import find_repository, find_statements, make_key, sets_manner, speaks_of_oneself
from knowledge.suggestions.vetting import was_deleted

__all__ = [
    "LIMIT",
    "Neighbours",
    "Noticed",
    "Part",
    "Withdrawn",
    "count_sessions",
    "count_waiting",
    "find_contradicted",
    "find_replaced",
    "find_repository",
    "find_rival",
    "find_statements",
    "hand_on",
    "is_confirmed",
    "is_correction",
    "is_suggested_change",
    "list_in_order",
    "list_repeated",
    "make_key",
    "needs_agent",
    "set_enabled",
    "sets_a_task",
    "sets_manner",
    "speaks_of_oneself",
    "suggest",
    "suggest_from_prompt",
    "turn_into_memory",
    "was_deleted",
    "withdraw_repeated",
    "withdraw_reversal",
]
