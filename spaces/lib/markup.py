"""Text as HTML with parts marked. Done here because JavaScript counts emoji differently."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from spaces.lib.spans import Span, merge_spans

DIFF_UNIT = re.compile(r"[A-Za-z0-9]+|.", re.DOTALL)
FINE_DIFF_LIMIT = 3_000  # characters; the matcher is quadratic


def mark(text: str, spans: Iterable[Span], focus: Span | None = None) -> SafeString:
    """Escape text, and mark spans of it. The span in `focus` gets the id "passage", which a link can scroll to."""
    if focus:
        spans = list(spans)
        start, end = focus
        return format_html(
            '{}<mark id="passage">{}</mark>{}',
            mark(text[:start], spans),
            text[start:end],
            mark(text[end:], [(low - end, high - end) for low, high in spans]),
        )
    parts = []
    position = 0
    for start, end in merge_spans((max(low, 0), high) for low, high in spans if high > 0 and low < len(text)):
        parts += [escape(text[position:start]), format_html("<mark>{}</mark>", text[start:end])]
        position = end
    return mark_safe("".join([*parts, escape(text[position:])]))


def diff(old: str, new: str) -> SafeString:
    """Mark what was removed and added.

    Lines are compared first, then the words and characters of the lines that differ.
    """
    return _diff_units(old.splitlines(keepends=True), new.splitlines(keepends=True), refine=True)


def _diff_units(old: list[str], new: list[str], *, refine: bool) -> SafeString:
    parts = []
    for operation, i, j, k, m in SequenceMatcher(None, old, new, autojunk=refine).get_opcodes():
        removed = "".join(old[i:j])
        added = "".join(new[k:m])
        if operation == "equal":
            parts.append(escape(added))
        elif refine and operation == "replace" and len(removed + added) <= FINE_DIFF_LIMIT:
            parts.append(_diff_units(DIFF_UNIT.findall(removed), DIFF_UNIT.findall(added), refine=False))
        else:
            sides = (("del", removed), ("ins", added))
            parts += [format_html("<{0}>{1}</{0}>", tag, text) for tag, text in sides if text]
    return mark_safe("".join(parts))
