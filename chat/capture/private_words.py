"""Keeps an answer from repeating the private part of its prompt, or of an earlier one."""

import hashlib
import re
from collections.abc import Set
from typing import NamedTuple

from spaces.lib.masking import PRIVATE_MARK
from spaces.lib.private_text import find_private, list_numbers, strip_private
from spaces.lib.sentences import split_sentences
from spaces.lib.spans import Span, merge_spans, replace_spans
from spaces.search.index import analysis, vocabulary

__all__ = [
    "PrivateWords",
    "blank_echoes",
    "carry_private_words",
    "find_echoes",
    "fingerprint_private_words",
    "remove_echoes",
]

_FUNCTION_STEMS = {".", "?", *analysis.analyse(vocabulary.FUNCTION_WORDS).split()}
# A word, or each pair of Chinese characters.
_PIECE = re.compile(rf"(?=(?P<piece>[{analysis.UNSPACED}]{{2}}|(?<!{analysis.LETTER}){analysis.WORD}))")
_EVERYDAY_WORDS = vocabulary.EVERYDAY_WORDS + vocabulary.CHINESE_EVERYDAY_WORDS
# Much else happens on the day of something private, so the day alone gives nothing away.
_DAYS = (
    "today tomorrow monday tuesday wednesday thursday friday saturday sunday "
    "今天 明天 周一 周二 周三 周四 周五 周六 周日 星期一 星期二 星期三 星期四 星期五 星期六 星期天"
)
_WITHOUT_FUNCTION_CHARACTERS = dict.fromkeys(map(ord, vocabulary.CHINESE_FUNCTION_CHARACTERS), " ")


class PrivateWords(NamedTuple):
    """The hashes of a conversation's private words so far."""

    carried: Set[str] = frozenset()
    current: Set[str] = frozenset()  # which an answer to the last prompt must not repeat

    def after(self, prompt: str) -> "PrivateWords":
        if not (self.current or find_private(prompt)):
            return self
        carried = carry_private_words(self.carried, prompt)
        return PrivateWords(carried, carried | fingerprint_private_words(prompt))


def fingerprint_private_words(prompt: str) -> set[str]:
    """Return hashes of the words that a prompt has only between its private tags."""
    if not (spans := find_private(prompt)):
        return set()
    private = " ".join(prompt[start:end] for start, end in spans)
    words = _fingerprint(private) - _fingerprint(f"{strip_private(prompt)} private")
    return words - _fingerprint(_DAYS) or words


def carry_private_words(earlier: Set[str], prompt: str) -> set[str]:
    """Return the hashes that hold for later answers too: of all but everyday words, until the user says them openly."""
    if not (words := fingerprint_private_words(prompt) | earlier):
        return set()
    return words - _fingerprint(f"{strip_private(prompt)} {_EVERYDAY_WORDS}")


def find_echoes(text: str, private_words: Set[str]) -> list[Span]:
    """Return the sentences that hold one of the fingerprinted words."""
    sentences = split_sentences(text) if private_words else []
    return [span for span in sentences if _fingerprint(text[slice(*span)]) & private_words]


def remove_echoes(answer: str, private_words: Set[str], mark: str = PRIVATE_MARK) -> str:
    """Put a mark in place of each such sentence. `{}` in it is the sentence."""
    return replace_spans(answer, find_echoes(answer, private_words), mark)


def blank_echoes(text: str, private_words: Set[str]) -> str:
    """Put a mark in place of just the fingerprinted words, for a text that may have only one sentence."""
    if not private_words:
        return text
    pieces = (match.span("piece") for match in _PIECE.finditer(text))
    echoes = merge_spans(span for span in pieces if _fingerprint(text[slice(*span)]) & private_words)
    return replace_spans(text, echoes, PRIVATE_MARK)


def _fingerprint(text: str) -> set[str]:
    """Return hashes of a text's stems, and of the pairs of its Chinese characters, without those that say nothing."""
    terms = list_numbers(text)
    for token in analysis.analyse(text).translate(_WITHOUT_FUNCTION_CHARACTERS).split():
        terms.update(analysis.pairs(token) or [token] if analysis.RUN.match(token) else [token])
    return {hashlib.sha256(term.encode()).hexdigest() for term in terms - _FUNCTION_STEMS}
