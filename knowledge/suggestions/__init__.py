"""Memories with no model: the user's own plain statements, proposed in their words."""

from knowledge.suggestions.replacement import give_way
from knowledge.suggestions.services import LIMIT, look_at, set_looking, suggest, waiting
from knowledge.suggestions.statements import find_repository

__all__ = ["LIMIT", "find_repository", "give_way", "look_at", "set_looking", "suggest", "waiting"]
