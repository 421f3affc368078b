"""Spots text that looks like a password, key or token."""

import re
from itertools import chain

from spaces.lib.credentials import commands, labels, repeats, shapes, tables
from spaces.lib.credentials.values import MASK
from spaces.lib.spans import Span, merge_spans, replace_spans

__all__ = ["MASK", "find_spans", "holds_credential", "mask"]

ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")  # as web pages and mail programs write one


def mask(text: str) -> tuple[str, int]:
    """The text without its credentials, and how many it had. Masking the result changes nothing."""
    count = 0
    # A mask can bring a label within reach of another value, by being shorter than what it replaced.
    while spans := find_spans(text):
        text = replace_spans(text, spans, MASK)
        count += len(spans)
    return text, count


def holds_credential(text: str) -> bool:
    return bool(find_spans(text))


def find_spans(text: str) -> list[Span]:
    """Where the credentials are, in order and apart."""
    text = text if text.isascii() else ODD_SPACE.sub(" ", text)
    # Lower case is searched far faster than a pattern can ignore case. Only İ would change its length.
    lowered = text.replace("İ", "i").lower()
    by_place = (finder.find(text, lowered) for finder in (commands, labels, tables))
    found = merge_spans(chain(shapes.find(text), *by_place))
    return merge_spans([*found, *repeats.find(text, found)])
