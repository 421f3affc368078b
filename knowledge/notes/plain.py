"""A piece of a note as it reads, for the snippets on pages. A quote never comes from this."""

import re

from knowledge.notes.syntax import FRONT_MATTER, WIKILINK, split_wikilink
from spaces.lib.folding import DROPPED, strip_markup
from spaces.lib.markdown_patterns import FENCE, INLINE_CODE, find_fenced_blocks

# A rule across the page, or under a table's head.
RULE = re.compile(r"^(?=.*--)[-|: \t\r]++$", re.MULTILINE)
TABLE_ROW = re.compile(r"^[ \t]*+\|(?P<cells>.*)", re.MULTILINE)
STRIKE = re.compile("~~")
CELL_BORDER = re.compile(r"(?<!\\)\|")


def strip_front_matter(opening: str, *, is_whole: bool) -> str:
    """A note's opening from where its properties end. They may run on past an opening that is not the whole."""
    front = FRONT_MATTER.match(opening if is_whole else f"{opening}\n---")
    return opening[front.end() :] if front else opening


def to_plain_text(text: str) -> str:
    """The text without its Markdown. Code keeps its stars and underscores, and struck-out text its marks."""
    parts = []
    position = 0
    for (start, end), _fence in find_fenced_blocks(text):
        parts += [_to_plain_prose(text[position:start]), FENCE.sub("", text[start:end])]
        position = end
    return "".join([*parts, _to_plain_prose(text[position:])]).strip()


def _to_plain_prose(text: str) -> str:
    text = WIKILINK.sub(lambda link: split_wikilink(link["inside"])[1], RULE.sub("", text))
    text = TABLE_ROW.sub(lambda row: " · ".join(filter(None, map(str.strip, CELL_BORDER.split(row["cells"])))), text)
    characters = list(strip_markup(text))
    for mark in STRIKE.finditer(text):
        characters[mark.start() : mark.end()] = mark[0]
    for code in INLINE_CODE.finditer(text):
        characters[code.start() : code.end()] = code[0].replace("`", DROPPED)
    return "".join(characters).replace(DROPPED, "")
