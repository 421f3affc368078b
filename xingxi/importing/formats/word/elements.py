"""An open element of Word's XML: what it has gathered from its children, and how that is written as text."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from xingxi.importing.formats import inline

SHIFTS = {"superscript": inline.superscript, "subscript": inline.subscript}
# Word's own limit.
MOST_COLUMNS = 63


class Span(NamedTuple):
    text: str
    shift: str = ""
    is_struck: bool = False


@dataclass(slots=True)
class Element:
    name: str
    attributes: dict[str, str]
    properties: dict[str, str] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)  # paragraphs and tables; a table's rows; a row's cells

    @property
    def text(self) -> str:
        """Word splits runs anywhere, so neighbours that look alike are marked as one."""
        pieces = []
        for (shift, is_struck), spans in groupby(self.spans, lambda span: span[1:]):
            text = "".join(span.text for span in spans)
            text = SHIFTS[shift](text) if shift in SHIFTS else text
            pieces.append(inline.struck(text) if is_struck else text)
        return "".join(pieces)

    @property
    def has_text(self) -> bool:
        return bool(self.spans) or any(self.blocks)

    def number(self, name: str, default: int) -> int:
        value = self.properties.get(name, "")
        return int(value) if value.isdecimal() else default

    def columns(self, name: str, default: int) -> int:
        return min(self.number(name, default), MOST_COLUMNS)


def is_on(properties: dict[str, str], *names: str) -> bool:
    return any(properties.get(name, "0") not in ("0", "false", "off") for name in names)


def equation_text(element: Element) -> str:
    """A part of an equation, on one line."""
    text = element.text
    properties = element.properties
    match element.name:
        case "sup" | "deg":
            return inline.superscript(text)
        case "sub" | "lim":
            return inline.subscript(text)
        case "num":
            return f"({text})/"
        case "den":
            return f"({text})"
        case "rad":
            return f"√({text})"
        case "nary":
            return properties.get("chr", "∫") + text
        case "d":
            return properties.get("begChr", "(") + text + properties.get("endChr", ")")
        case "mr":
            return f"[{text}]"
        case _:
            return text
