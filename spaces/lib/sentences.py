"""Cuts long text into spans at the most natural break that fits."""

import re
from collections.abc import Iterable, Iterator

from spaces.lib.spans import Span, merge_spans

BREAKS = [re.compile(pattern) for pattern in (r"\n(?=#{1,6} )", r"\n\s*\n", r"\n", r"[。！？；]|[.!?;]\s", r"[\s，、]")]


NO_TITLE = r"(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bProf\.)"
SENTENCE = re.compile(rf"\S.*?(?:[。！？]+[”’」』]?|[.!?]{NO_TITLE}[\"”’]?(?=\s)|$)", re.MULTILINE)
CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|[，；：。！？\n]")
WORDY = re.compile(r"[(\"“‘「『《（]*\w")


def split(text: str, size: int, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Spans of at most `size` characters that together cover text[start:end]."""
    end = len(text) if end is None else end
    while end - start > size:
        cut = _find_last_break(text, start + size // 2, start + size)
        yield start, cut
        start = cut
    yield start, end


def _find_last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in BREAKS:
        if matches := list(pattern.finditer(text, earliest, latest)):
            return matches[-1].end()
    return latest


def split_sentences(text: str) -> list[Span]:
    return [match.span() for match in SENTENCE.finditer(text)]


def split_clauses(text: str) -> list[Span]:
    return find_spans_outside(text, (match.span() for match in CLAUSE_END.finditer(text)))


def find_spans_outside(text: str, taken: Iterable[Span]) -> list[Span]:
    """The parts of a text between some spans, trimmed, where they hold a letter or a digit."""
    gaps = []
    position = 0
    for start, end in [*merge_spans(taken), (len(text), len(text))]:
        if match := WORDY.search(text, position, max(start, position)):
            gaps.append((match.start(), position + len(text[position:start].rstrip())))
        position = max(end, position)
    return gaps
