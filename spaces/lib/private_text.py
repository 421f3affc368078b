"""Finds what a person has marked with `<private>` tags."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from spaces.lib.spans import Span, merge_spans, replace_spans

__all__ = [
    "ANY_COPY",
    "COPY",
    "ENCLOSED",
    "TAG",
    "find_private",
    "list_numbers",
    "read_private",
    "strip_copy_tags",
    "strip_private",
]

TAG = re.compile(r"[<＜]\s*+(?P<closes>/?)\s*+private(?P<attributes>\s[^<>＜＞]{0,300}+)?[>＞]", re.IGNORECASE)
ENCLOSED = "<private>{}</private>"
# Xingxi puts these around a text that repeats a secret. Its other words are no secret.
COPY = "<private copy>{}</private>"
ANY_COPY = re.compile(COPY.format("(.*?)"), re.DOTALL)
# Where a tag may only be named: in code, or alone between quotation marks.
QUOTED = re.compile(r"""```.*?```|`++[^`\n]++`++|["'“‘「]</?private>["'”’」]""", re.DOTALL | re.IGNORECASE)
GROUPED_NUMBER = re.compile(r"(?<!\d)\d++(?:[ ,.'’\u00a0\u202f-]\d{2,4}(?!\d)){1,5}")


@dataclass(frozen=True)
class _Tag:
    match: re.Match[str]
    quoted_in: Span | None

    @property
    def hides_unclosed(self) -> bool:
        """Whether it is surely meant as a tag. `<private key>` is a placeholder, unless something closes it."""
        attributes = (self.match["attributes"] or "").strip()
        return not self.quoted_in and (not attributes or "=" in attributes)


def find_private(text: str) -> list[Span]:
    """Return the private spans with their tags, in order. A tag that is never closed hides all the rest."""
    if not TAG.search(text):
        return []
    spans: list[Span] = []
    plain: list[_Tag] = []
    quoted: list[_Tag] = []
    for tag in _find_tags(text):
        if not tag.match["closes"]:
            (quoted if tag.quoted_in else plain).append(tag)
        elif opening := _pop_opening(tag, plain, quoted):
            spans.append((opening.match.start(), tag.match.end()))
    spans += [(tag.match.start(), len(text)) for tag in plain if tag.hides_unclosed]
    return merge_spans(spans)


def read_private(text: str) -> str:
    """Return the words of a text's private parts, each on a line."""
    return "\n".join(TAG.sub("", text[start:end]) for start, end in find_private(text))


def list_numbers(text: str) -> set[str]:
    """Return the numbers that a text writes in groups, as bare digits: a repeat of "61,300" may be "61300"."""
    return {re.sub(r"\D", "", number) for number in GROUPED_NUMBER.findall(text)}


def strip_private(text: str) -> str:
    """Return the text without its private spans. One that has none comes back untouched."""
    spans = find_private(text)
    return replace_spans(text, spans, "").strip() if spans else text


def strip_copy_tags(text: str) -> str:
    """Return the text without the tags that Xingxi added. Their words stay."""
    return ANY_COPY.sub(r"\1", text)


def _find_tags(text: str) -> list[_Tag]:
    quotations = [match.span() for match in QUOTED.finditer(text)]
    return [_Tag(match, _find_enclosing(quotations, match.start())) for match in TAG.finditer(text)]


def _find_enclosing(spans: list[Span], offset: int) -> Span | None:
    place = bisect_right(spans, offset, key=lambda span: span[0]) - 1
    return spans[place] if place >= 0 and offset < spans[place][1] else None


def _pop_opening(closing: _Tag, plain: list[_Tag], quoted: list[_Tag]) -> _Tag | None:
    """Take the tag that another closes. A quoted one closes only a tag of its own quotation."""
    if closing.quoted_in:
        return quoted.pop() if quoted and quoted[-1].quoted_in == closing.quoted_in else None
    candidates = plain or quoted
    return candidates.pop() if candidates else None
