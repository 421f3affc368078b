"""Memories with no model: the user's own plain statements, proposed in their words."""

from knowledge.suggestions.corrections import is_correction
from knowledge.suggestions.replacement import withdraw_repeated
from knowledge.suggestions.services import LIMIT, count_waiting, set_enabled, suggest, suggest_from_prompt
from knowledge.suggestions.statements import find_repository, find_statements

__all__ = [
    "LIMIT",
    "count_waiting",
    "find_repository",
    "find_statements",
    "is_correction",
    "set_enabled",
    "suggest",
    "suggest_from_prompt",
    "withdraw_repeated",
]
