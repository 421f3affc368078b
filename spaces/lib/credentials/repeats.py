"""Finds a credential where its own text repeats it with no label."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from spaces.lib.spans import Span

SHORTEST = 6
# With less than this, a value may be an ordinary word, such as "postgres".
TELLING = re.compile(rf"(?=.*[^A-Za-z_-])[ -~]{{{SHORTEST},200}}")
WORD_START = re.compile(r"(?<![A-Za-z0-9])[!-~]")
WORD_END = re.compile(r"(?![A-Za-z0-9])")


def select_telling(text: str, spans: Sequence[Span]) -> list[str]:
    """Return those of a text's credentials that can be known without their labels."""
    return [text[start:end] for start, end in spans if TELLING.fullmatch(text, start, end)]


def may_repeat(title: str, text: str) -> bool:
    """A quick test of whether a title shares a piece of a word with a text, such as a credential could have."""
    return any(piece in text for piece in _list_odd_pieces(title))


@lru_cache(maxsize=1)  # A chat's title is tested against each of its prompts.
def _list_odd_pieces(title: str) -> list[str]:
    pieces = (title[start : start + SHORTEST] for start in range(len(title)))
    return [piece for piece in pieces if " " not in piece and TELLING.fullmatch(piece)]


def find(text: str, labelled: Sequence[Span]) -> Iterator[Span]:
    """It makes one pass over the text, however many credentials there are."""
    values = set(select_telling(text, labelled))
    lengths: dict[str, set[int]] = defaultdict(set)
    for value in values:
        lengths[value[:SHORTEST]].add(len(value))
    for match in WORD_START.finditer(text) if values else ():
        start = match.start()
        for length in lengths.get(text[start : start + SHORTEST], ()):
            if text[start : start + length] in values and WORD_END.match(text, start + length):
                yield start, min(start + length, len(text))
