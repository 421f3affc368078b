"""The Markdown headings under which a place in a text stands."""

import re
from bisect import bisect_right
from functools import cached_property

from spaces.lib import limits
from spaces.lib.masking import mask
from spaces.lib.private_text import find_private

# A block of code and front matter are matched whole, since a comment in them looks like a heading.
HEADING = re.compile(
    r"""\A---\r?\n(?s:.*?)^---$
    | ^[ ]{0,3}(?P<fence>```|~~~)[^`\n]*+\n(?s:.*?)(?:^[ ]{0,3}(?P=fence)|\Z)
    | ^(?:-[ ])?(?P<level>\#{1,6})[ \t]++(?P<text>\S[^\r\n]*+)""",
    re.MULTILINE | re.VERBOSE,
)


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _headings(self) -> list[tuple[int, dict[int, str]]]:
        """Each heading's offset, with it and those above it by level. A private one is left out."""
        found = [match for match in HEADING.finditer(self.text) if match["level"]]
        private = find_private(self.text) if found else []
        above: dict[int, str] = {}
        headings = []
        for match in found:
            following = bisect_right(private, match.start(), key=lambda span: span[1])
            is_private = following < len(private) and private[following][0] < match.end()
            above = {level: text for level, text in above.items() if level < len(match["level"])}
            if not is_private:
                above[len(match["level"])] = match["text"][: limits.TITLE_READ]
            headings.append((match.start(), above))
        return headings

    def find_headings(self, offset: int) -> dict[int, str]:
        """Return the headings that hold at an offset, by level, masked."""
        count = bisect_right(self._headings, offset, key=lambda heading: heading[0])
        above = self._headings[count - 1][1] if count else {}
        return {level: limits.shorten(mask(text), limits.LABEL) for level, text in above.items()}


def format_lines(headings: dict[int, str]) -> str:
    """Return headings as Markdown. Put before a passage, they give it the outline that it has in its text."""
    return "".join(f"{'#' * level} {text}\n" for level, text in headings.items())


def without_headings(text: str) -> str:
    """Indent what would pass for a heading, such as a comment in code, in a text that is not Markdown."""
    return re.sub(r"(?m)^(?=(?:- )?#{1,6}[ \t])", " ", text)
