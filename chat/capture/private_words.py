"""Keeps an answer from repeating the private part of its prompt."""

from collections.abc import Set

from spaces.lib.masking import PRIVATE_MARK
from spaces.lib.private_text import find_private, strip_private
from spaces.lib.sentences import split_sentences
from spaces.models import Imported
from spaces.search.query.terms import extract_required_terms

__all__ = ["fingerprint_private_words", "remove_echoes"]


def fingerprint_private_words(prompt: str) -> set[str]:
    """Return hashes of the words that a prompt has only between its private tags."""
    if not (spans := find_private(prompt)):
        return set()
    private = " ".join(prompt[start:end] for start, end in spans)
    return _fingerprint(private) - _fingerprint(f"{strip_private(prompt)} private")


def remove_echoes(answer: str, private_words: Set[str]) -> str:
    """Put a mark in place of each sentence that holds one of the fingerprinted words."""
    if not private_words:
        return answer
    pieces = []
    position = 0
    for start, end in split_sentences(answer):
        if _fingerprint(answer[start:end]) & private_words:
            pieces += [answer[position:start], PRIVATE_MARK]
            position = end
    return "".join(pieces) + answer[position:]


def _fingerprint(text: str) -> set[str]:
    return {Imported.make_key(term) for term in extract_required_terms(text)}
