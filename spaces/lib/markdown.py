"""Markdown from users and models, rendered so that it can neither run script nor load anything."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from django.utils.html import format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from spaces.lib.markdown_patterns import DOUBLE_BRACKETS

REFERENCE = re.compile(rf"{DOUBLE_BRACKETS}|\[[A-Z]\d{{1,2}}\]")
# CommonMark wants a space after "**注意：**", and Chinese has no spaces.
BOLD = re.compile(r"\*\*(?!\s)([^*\n]{1,300})(?<!\s)\*\*(?!\*)")
# A link's text: brackets that close, at most four deep. Escaped ones and those in code do not count.
PLAIN = r"[^\[\]\\`]++|\\.|`[^`\n]{0,300}+`|`"
LINK_TEXT = re.compile("!?" + rf"\[(?>(?:{PLAIN}|" * 3 + rf"\[(?>(?:{PLAIN}" + r")*)\]" * 4, re.DOTALL)
CHINESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")


@dataclass(frozen=True)
class Link:
    text: str
    url: str
    hint: str = ""


def render(text: str, links: Mapping[str, Link] | None = None) -> SafeString:
    """Render Markdown as safe HTML.

    `links` turns references, written as `[[Title]]` or `[M1]`, into links. Others stay text.
    """
    return SafeString(_parser().render(text, {"links": links or {}}))


@cache
def _parser() -> MarkdownIt:
    return new_parser()


def new_parser() -> MarkdownIt:
    markdown = MarkdownIt("js-default", {"breaks": True})
    markdown.inline.ruler.before("link", "reference", _parse_reference)
    markdown.inline.ruler.before("link", "stray_bracket", _parse_stray_bracket)
    markdown.inline.ruler.before("emphasis", "chinese_bold", _parse_chinese_bold)
    markdown.add_render_rule("image", _image_as_link)
    markdown.add_render_rule("link_open", _outside_link)
    for cell in ("th_open", "td_open"):
        markdown.add_render_rule(cell, _cell_without_style)
    return markdown


def _parse_reference(state: StateInline, silent: bool) -> bool:
    match = REFERENCE.match(state.src, state.pos, state.posMax)
    if not match or not (link := state.env["links"].get(match[0])):
        return False
    if not silent:
        html = format_html('<a class="reference" href="{}" title="{}">{}</a>', link.url, link.hint, link.text)
        state.push("html_inline", "", 0).content = html
    state.pos = match.end()
    return True


def _parse_stray_bracket(state: StateInline, silent: bool) -> bool:
    """Take brackets that open no link as text. The link rule would look a hundred levels ahead for each one."""
    if not state.src.startswith(("[", "!["), state.pos) or LINK_TEXT.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += state.src[state.pos]
    state.pos += 1
    return True


def _parse_chinese_bold(state: StateInline, silent: bool) -> bool:
    match = BOLD.match(state.src, state.pos, state.posMax)
    if silent or not match or not CHINESE.search(state.src, match.start(), match.end() + 1):
        return False
    push_enclosed(state, match, "strong")
    return True


def push_enclosed(state: StateInline, match: re.Match[str], tag: str) -> None:
    """Parse a match's first group as the content of an element, and go on after the match."""
    end = state.posMax
    state.push(f"{tag}_open", tag, 1)
    state.pos, state.posMax = match.span(1)
    state.md.inline.tokenize(state)
    state.push(f"{tag}_close", tag, -1)
    state.pos = match.end()
    state.posMax = end


def _image_as_link(_self: RendererHTML, tokens: Sequence[Token], at: int, _options: OptionsDict, _env: EnvType) -> str:
    address = str(tokens[at].attrs["src"])
    return format_html('<a href="{}" target="_blank" rel="noreferrer">{}</a>', address, tokens[at].content or address)


def _outside_link(self: RendererHTML, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType) -> str:
    tokens[at].attrs |= {"target": "_blank", "rel": "noreferrer"}
    return self.renderToken(tokens, at, options, env)


def _cell_without_style(
    self: RendererHTML, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType
) -> str:
    """Render a table cell. The Content-Security-Policy forbids inline styles, so alignment becomes a class."""
    if style := tokens[at].attrs.pop("style", None):
        tokens[at].attrs["class"] = str(style).replace("text-align:", "align-")
    return self.renderToken(tokens, at, options, env)
