"""Renders a part of a note as safe HTML.

The parser gives only a block's lines, so each piece of text is looked for in the note, from where the last one ended.
"""

import re
from collections.abc import Iterator
from html import escape

from django.utils.translation import gettext as _
from markdown_it.token import Token

from knowledge.notes.parser import parser
from knowledge.notes.runs import Runs
from knowledge.notes.syntax import ADDRESS, Target, split_wikilink
from spaces.lib.markdown_patterns import find_fenced_blocks

NEWLINE = re.compile(r"\r\n?|\n")
CALLOUT = re.compile(r"\[!(?P<kind>[\w-]{1,40})\][+-]? *")
TASK = re.compile(r"\[(?P<state>[^\[\]])\](?: +|$)")
# What follows a link's text: its address and title, or the name of its definition.
LINK_END = re.compile(rf"""\](?:\(\s*{ADDRESS}?(?:\s+["'(].{{0,300}}?["')])?\s*\)|\[[^\[\]\n]{{0,300}}\])?""")
TONES = {
    **dict.fromkeys(["tip", "hint", "important", "success", "check", "done"], "good"),
    **dict.fromkeys(["warning", "caution", "attention", "question", "help", "faq"], "warn"),
    **dict.fromkeys(["danger", "error", "bug", "failure", "fail", "missing"], "bad"),
}


class Part:
    """The Markdown in text[start:end]."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text
        self.at = start
        self.end = end
        self.lines = [start, *(newline.end() for newline in NEWLINE.finditer(text, start, end)), end]
        # A part that begins within code has the fence put back.
        fence = next((f"{fence}\n" for (low, high), fence in find_fenced_blocks(text[:end]) if low < start < high), "")
        self.lines[:0] = [start] * bool(fence)
        self.tokens = parser().parse(fence + text[start:end], {})

    def targets(self) -> Iterator[Target]:
        for token in (child for block in self.tokens for child in block.children or ()):
            if token.type == "wikilink":
                yield split_wikilink(token.content.lstrip("!")[2:-2])[0]
            elif token.type in ("link_open", "image") and isinstance(to := _destination(token), Target):
                yield to

    def render(self, runs: Runs) -> str:
        """Render it, once: the tokens are used up."""
        self.runs = runs
        for position, token in enumerate(self.tokens):
            if token.map:
                self.at = max(self.at, self.lines[token.map[0]])
                self.end = self.lines[token.map[1]]
            if token.type == "inline":
                _become_html(token, self.inline(token, self.tokens[max(position - 2, 0)]))
            elif token.type in ("fence", "code_block"):
                _become_html(token, self.code(token))
            elif token.type == "list_item_open":
                self.advance(token.info + token.markup)
            elif token.type in ("heading_open", "heading_close"):
                token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"  # The page's title is its h1.
            elif token.type == "table_open":
                token.attrs["tabindex"] = "0"  # A wide one scrolls.
        return str(parser().renderer.render(self.tokens, parser().options, {}))

    def code(self, block: Token) -> str:
        if block.type == "fence" and block.map:
            self.at = self.lines[block.map[0] + 1]
        lines = [self.literal(line) for line in block.content.removesuffix("\n").split("\n")]
        return "<pre><code>" + "\n".join(lines) + "</code></pre>\n"

    def inline(self, block: Token, container: Token) -> str:
        """Render a block's text. As the first of a quotation it may open a callout, and of a list item, a task."""
        tokens = block.children or []
        if (first_line := self.text.find(block.content.partition("\n")[0], self.at, self.end)) >= 0:
            self.at = first_line
        opening = tokens[0].content if tokens and tokens[0].type == "text" else ""
        if container.type == "blockquote_open" and (callout := CALLOUT.match(opening)):
            container.attrs["class"] = f"callout {TONES.get(callout['kind'].lower(), '')}".strip()
            tokens[0].content = opening[callout.end() :]
            span = self.advance(callout[0])
            breaks = (at for at, token in enumerate(tokens) if token.type.endswith("break") and not token.level)
            cut = next(breaks, len(tokens))
            title = self.phrases(tokens[:cut]) or self.runs.render_label(callout["kind"].capitalize(), *span)
            return f'<strong class="callout-title">{title}</strong>\n{self.phrases(tokens[cut + 1 :])}'
        if container.type == "list_item_open" and (task := TASK.match(opening)):
            container.attrs["class"] = "task"
            tokens[0].content = opening[task.end() :]
            self.advance(task[0])
            checked = " checked" * (task["state"] != " ")
            return f'<input type="checkbox" disabled{checked} aria-label="{escape(_("Task"))}">{self.phrases(tokens)}'
        return self.phrases(tokens)

    def phrases(self, tokens: list[Token]) -> str:
        parts = []
        depth = 0
        for token in tokens:
            depth += token.nesting if token.tag == "a" else 0
            parts.append(self.phrase(token, is_in_link=depth > 0))
        return "".join(parts)

    def phrase(self, token: Token, *, is_in_link: bool) -> str:
        match token.type:
            case "text":
                return self.literal(token.content, has_links=not is_in_link)
            case "text_special":
                return self.runs.render_label(token.content, *self.advance(token.markup))
            case "code_inline":
                return f"<code>{self.literal(token.content)}</code>"
            case "aside":
                return f"<small>{self.literal(token.content)}</small>"
            case "softbreak" | "hardbreak":
                return "<br>\n"
            case "wikilink":
                # A table's cell has lost the backslash before its bar.
                is_as_written = self.text.find(token.content, self.at, self.end) >= 0
                written = token.content if is_as_written else token.content.replace("|", "\\|")
                return self.runs.wikilink(token.content, *self.advance(written))
            case "link_open":
                return self.runs.opening(_destination(token))
            case "link_close":
                if token.markup != "autolink":
                    self.pass_link_end()
                return "</a>"
            case "image":
                start = self.advance(f"![{token.content}")[0]
                self.pass_link_end()
                label = self.runs.render_label(token.content or _("Image"), start, self.at)
                return label if is_in_link else f"{self.runs.opening(_destination(token), is_embed=True)}{label}</a>"
        return f"<{token.tag}>" if token.nesting > 0 else f"</{token.tag}>"

    def literal(self, shown: str, *, has_links: bool = False) -> str:
        """Text that should stand in the note as it is shown. If the parser has changed it, it has no place."""
        start, end = self.advance(shown)
        if start == end:
            return escape(shown)
        return self.runs.linked(start, end) if has_links else self.runs.verbatim(start, end)

    def advance(self, written: str) -> tuple[int, int]:
        """Move past the next occurrence of some text in this block, and return its span: an empty one if none."""
        if (start := self.text.find(written, self.at, self.end)) < 0:
            return self.at, self.at
        self.at = start + len(written)
        return start, self.at

    def pass_link_end(self) -> None:
        if ending := LINK_END.search(self.text, self.at, self.end):
            self.at = ending.end()


def _destination(link: Token) -> Target | str:
    address = str(link.attrs.get("href", link.attrs.get("src")))
    # An image that is written into the note has no page to open.
    return Target("data:") if address.lower().startswith("data:") else Target.of_address(address) or address


def _become_html(token: Token, html: str) -> None:
    token.type = "inline"
    token.children = [Token("html_inline", "", 0, content=html)]
