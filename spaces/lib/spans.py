"""A span is the start and the end of a stretch of text."""

from collections.abc import Iterable

Span = tuple[int, int]


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def replace_spans(text: str, spans: Iterable[Span], mark: str) -> str:
    """Put a mark in place of each span, which are in order and apart. `{}` in it is the span's own text."""
    pieces = []
    position = 0
    for start, end in spans:
        pieces += [text[position:start], mark.format(text[start:end])]
        position = end
    return "".join(pieces) + text[position:]
