"""Finds [[links]] and code in Markdown without parsing it."""

import re
from collections.abc import Iterator

from spaces.lib.spans import Span

DOUBLE_BRACKETS = r"\[\[(?P<inside>[^\[\]\n]{1,300})\]\]"
FENCE = re.compile(r"^[ \t>]*+(?:[-*+] |\d+\. )?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)(?P<info>.*)", re.MULTILINE)
INLINE_CODE = re.compile(r"``[^\n]{1,300}?``|`[^`\n]*`")


def find_fenced_blocks(text: str) -> Iterator[tuple[Span, str]]:
    """Each block of fenced code, with its fence."""
    opening = None
    for line in FENCE.finditer(text):
        if not opening:
            opening = line
        elif line["fence"].startswith(opening["fence"]) and not line["info"].strip():
            yield (opening.start(), line.end()), opening["fence"]
            opening = None
    if opening:
        yield (opening.start(), len(text)), opening["fence"]


def strip_fenced_code(text: str) -> str:
    """The text at the same length, with its blocks of code blanked."""
    parts = []
    position = 0
    for (start, end), _fence in find_fenced_blocks(text):
        parts += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*parts, text[position:]])


def strip_code(text: str) -> str:
    """The text at the same length, with its blocks and spans of code blanked."""
    return INLINE_CODE.sub(lambda code: " " * len(code[0]), strip_fenced_code(text))
