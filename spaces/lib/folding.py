"""Text with the differences taken out that a quote is forgiven, and the way back to its own offsets."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property

from spaces.lib.spans import Span

QUOTATION_MARKS = "\"'`´‘’‚‛“”„‟«»‹›「」『』〝〞＂＇｢｣"
# What a reader of rendered Markdown does not see. A star between digits, and an underscore in a word, are text.
MARKUP = re.compile(
    r"""
      !?\[\[(?:[^\[\]|\n]{1,300}\|)? | \]\]                                # around a [[link|label]]
    | !?\[(?=[^\[\]\n]{0,300}\]\() | \]\((?>(?:[^()\n]|\([^()\n]{0,200}\)){0,2000})\)  # around a [label](address)
    | ^[ \t]{0,40}(?>(?:>[ \t]?){0,9})(?:\#{1,6}|[-+*](?:[ ]\[[ xX]\])?)(?=[ ]) | ^[ \t]{0,40}(?:>[ \t]?){1,9}
    | (?<!\d)\*+ | \*+(?!\d) | (?<![^\W_])_+ | _+(?![^\W_]) | `+ | ~~ | (?<![\s=!<>])==(?!=) | ==(?![\s=])
    | \\(?=[\\\[\]()\#|<>.!+-])
    """,
    re.VERBOSE | re.MULTILINE,
)
DROPPED = "\u200b"


class FoldingTable(dict[int, str]):
    """A translation table that drops white space and evens out character widths and quotation marks."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character in QUOTATION_MARKS:
            folded = '"'
        elif unicodedata.decomposition(character).startswith(("<super>", "<sub>", "<fraction>")):
            folded = character  # 10² is not 102.
        else:
            folded = "".join(unicodedata.normalize("NFKD", character).split()).strip("\u200b\ufeff")
        self[code] = folded
        return folded


FOLDING = FoldingTable()


def strip_markup(text: str) -> str:
    """The text at the same length, with its Markdown as characters that folding drops."""
    return MARKUP.sub(lambda match: DROPPED * len(match[0]), text)


def drop(text: str, spans: Iterable[Span]) -> str:
    """The text at the same length, with some spans, in order, as characters that folding drops."""
    pieces = []
    position = 0
    for start, end in spans:
        start, end = max(start, position), min(end, len(text))
        if start < end:
            pieces += [text[position:start], DROPPED * (end - start)]
            position = end
    return "".join([*pieces, text[position:]])


class FoldedText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = text.translate(FOLDING)

    def occurrences(self, quote: str, since: int) -> Iterator[Span]:
        if (wanted := quote.translate(FOLDING)) and wanted in self.folded:
            for start in positions(self.folded, wanted, bisect_left(self.origins, since)):
                yield self.with_its_markup(self.origins[start], self.origins[start + len(wanted) - 1] + 1)

    def with_its_markup(self, start: int, end: int) -> Span:
        """Widen a span that has markup inside it, so that `**not** so` is not stored as `not** so`."""
        if DROPPED not in self.text[start:end]:
            return start, end
        while self.text[start - 1 : start] == DROPPED:
            start -= 1
        while self.text[end : end + 1] == DROPPED:
            end += 1
        return start, end

    @cached_property
    def origins(self) -> "array[int]":
        """For each character of the folded text, where in the text it came from."""
        return array("I", (at for at, character in enumerate(self.text) for _part in FOLDING[ord(character)]))


def positions(text: str, part: str, start: int) -> Iterator[int]:
    while (start := text.find(part, start)) >= 0:
        yield start
        start += max(len(part), 1)
