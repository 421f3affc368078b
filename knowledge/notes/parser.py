"""The Markdown of notes: that of all stored text, with what Obsidian adds to it."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline

from knowledge.notes.syntax import WIKILINK
from spaces.lib.markdown import new_parser, push_enclosed

HIGHLIGHT = re.compile(r"==(?![\s=])([^=\n]{1,1000})(?<!\s)==")
# Footnote marks and block ids, which are shown as written, but quietly.
ASIDE = re.compile(r"\[\^[^\s\[\]]{1,50}\]|(?<!\S)\^[A-Za-z0-9-]{1,50}$", re.MULTILINE)


@cache
def parser() -> MarkdownIt:
    markdown = new_parser()
    # Joining would lose how an escape or an entity was written, and with it the token's place in the text.
    markdown.disable("text_join")
    markdown.inline.ruler.at("reference", _parse_wikilink)
    markdown.inline.ruler.before("stray_bracket", "aside", _parse_aside)
    markdown.inline.ruler.before("emphasis", "highlight", _parse_highlight)
    markdown.block.ruler.at("reference", _parse_definition)
    return markdown


def _parse_wikilink(state: StateInline, silent: bool) -> bool:
    return _take(state, WIKILINK, "wikilink", silent)


def _parse_aside(state: StateInline, silent: bool) -> bool:
    return _take(state, ASIDE, "aside", silent)


def _take(state: StateInline, pattern: re.Pattern[str], kind: str, silent: bool) -> bool:
    if not (match := pattern.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push(kind, "", 0).content = match[0]
    state.pos = match.end()
    return True


def _parse_highlight(state: StateInline, silent: bool) -> bool:
    """Parse ==this==. It is not a <mark>, which stands for a cited passage."""
    if silent or not (match := HIGHLIGHT.match(state.src, state.pos, state.posMax)):
        return False
    push_enclosed(state, match, "u")
    return True


def _parse_definition(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
    """Parse a link's definition. A footnote of one word looks like one, and would vanish."""
    is_footnote = state.src.startswith("[^", state.bMarks[line] + state.tShift[line])
    return not is_footnote and reference(state, line, last_line, silent)
