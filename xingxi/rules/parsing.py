"""Cuts a rules file into rules that each stand alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from knowledge.notes.syntax import FRONT_MATTER
from spaces.lib import sentences
from spaces.lib.spans import Span

BEGIN = "<!-- xingxi:rules:begin -->"
END = "<!-- xingxi:rules:end -->"
EXPORTED = re.compile(rf"^{BEGIN}.*?^{END}", re.DOTALL | re.MULTILINE)

WHOLE = 700  # characters, up to which a list's item keeps its own list
LONGEST = 4_000
LISTS = ("bullet_list", "ordered_list")
# A numbered list with one of these is of rules, and not of steps.
COMMANDS = re.compile(r"\b(?:never|always|must|should|do not|don't|prefer|avoid)\b|不要|不得|禁止|必须", re.IGNORECASE)
MARK = re.compile(r"\s*(?:(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?)?")
# A comment, struck words, a line that takes in another file, a badge, or the opening that a host writes for all.
NO_RULE = re.compile(
    r"(?:<!--.*?-->\s*)+|~~[^~]+~~|(?:@\S+\s*)+|(?:\[?!\[.*?\)\s*)+|[\W_]*|This file provides guidance to [^\n]*",
    re.DOTALL,
)
# Not YAML: Cursor writes `globs: *.ts`, which no YAML parser reads.
PATHS = re.compile(r"^(?:paths|globs):[ \t]*(?P<value>.*(?:\n[ \t]*-[ \t].*)*)", re.MULTILINE | re.IGNORECASE)
GLOB = re.compile(r"(?:\{[^{}\n]*\}|[^\s,\"'{}])+")


@dataclass(frozen=True)
class Rule:
    start: int
    end: int
    lead: str  # the heading or the sentence that it stands under, without which "push to main" could mean its opposite
    is_steps: bool = False


def read_property(text: str, name: str) -> str:
    front = FRONT_MATTER.match(text)
    found = front and re.search(rf"^[ \t]*{name}:[ \t]*(.*)", front["yaml"], re.MULTILINE)
    return found[1].strip(" \t\"'") if found else ""


def read_paths(text: str) -> list[str]:
    front = FRONT_MATTER.match(text)
    found = front and PATHS.search(front["yaml"])
    if not found or read_property(text, "alwaysApply").lower() == "true":
        return []
    return [each for each in GLOB.findall(found["value"].strip().removeprefix("[").removesuffix("]")) if each != "-"]


def find_body(text: str) -> Span:
    start = front.end() if (front := FRONT_MATTER.match(text)) else 0
    return len(text) - len(text[start:].lstrip()), len(text.rstrip())


def find_rules(text: str) -> list[Rule]:
    """Return each list item, paragraph, table and block of code, but nothing that Xingxi has exported."""
    start, _end = find_body(text)
    blanked = EXPORTED.sub(lambda match: _blank(match[0]), _blank(text[:start]) + text[start:])
    rules = _Cutter(blanked).cut(SyntaxTreeNode(MarkdownIt().enable("table").parse(blanked)).children, "")
    return [
        Rule(low, high, rule.lead, rule.is_steps)
        for rule in rules
        for low, high in sentences.split(text, LONGEST, rule.start, rule.end)
        if low < high and not NO_RULE.fullmatch(text[low:high])
    ]


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


class _Cutter:
    def __init__(self, text: str) -> None:
        self.text = text
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def cut(self, nodes: list[SyntaxTreeNode], heading: str) -> Iterator[Rule]:
        opening = None  # a paragraph that ends in a colon, and so belongs to what follows it
        for position, node in enumerate(nodes):
            following = nodes[position + 1].type if position + 1 < len(nodes) else "heading"
            if node.type == "heading":
                # A file's first heading is its name.
                heading = "" if node.tag == "h1" and not position else _tidy(node.children[0].content)
            elif (
                node.type == "paragraph"
                and self._read(node).rstrip("*").endswith((":", "："))
                and following != "heading"
            ):
                opening = opening or node
                continue
            else:
                yield from self._cut_block(node, opening, heading)
            opening = None

    def _cut_block(self, node: SyntaxTreeNode, opening: SyntaxTreeNode | None, heading: str) -> Iterator[Rule]:
        start, end = self._locate(node)
        is_steps = node.type == "ordered_list" and end - start <= WHOLE and not COMMANDS.search(self._read(node))
        if node.type in LISTS and not is_steps:
            lead = _tidy(self._read(opening)) if opening else heading
            for item in node.children:
                yield from self._cut_item(item, lead)
        else:
            yield Rule(self._locate(opening)[0] if opening else start, end, heading, is_steps or node.type == "fence")

    def _cut_item(self, item: SyntaxTreeNode, lead: str) -> Iterator[Rule]:
        start, end = self._locate(item)
        if end - start > WHOLE and any(child.type in LISTS for child in item.children):
            yield from self.cut(item.children, lead)
        else:
            yield Rule(self._skip_mark(start), end, lead)

    def _locate(self, node: SyntaxTreeNode) -> Span:
        first, last = node.map or (0, 0)
        start = self.line_starts[first]
        lines = self.text[start : self.line_starts[last]]
        is_in_item = node.type == "paragraph" and node.parent is not None and node.parent.type == "list_item"
        end = start + len(lines.rstrip())
        indent = len(lines) - len(lines.lstrip())
        return (self._skip_mark(start) if is_in_item else start + indent), end

    def _skip_mark(self, start: int) -> int:
        mark = MARK.match(self.text, start)
        return mark.end() if mark else start

    def _read(self, node: SyntaxTreeNode) -> str:
        return self.text[slice(*self._locate(node))]


def _tidy(lead: str) -> str:
    return " ".join(lead.replace("**", "").split()).rstrip(":：")
