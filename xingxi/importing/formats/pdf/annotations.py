"""What was filled into a PDF's form, or noted on its pages. It is not drawn with the rest of a page."""

from collections.abc import Iterator
from typing import Any

from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFStream, dict_value, list_value, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text

from xingxi.importing.formats.layout import Line
from xingxi.importing.formats.pdf.lines import Rule

DEEPEST_FIELD = 10
# Flags of a field, and of an annotation.
PASSWORD = 1 << 13
PUSH_BUTTON = 1 << 16
HIDDEN = 1 << 1


def add_annotations(lines: list[Line], page: PDFPage) -> None:
    """Put each value after the line to its left, or a box before the line to its right. Any other goes last."""
    for annotation in map(dict_value, list_value(page.annots or [])):
        if not (text := _read_annotation(annotation)):
            continue
        x0, y0, x1, y1 = (float(resolve1(each)) for each in list_value(annotation.get("Rect")) or [0] * 4)
        top = page.mediabox[3]
        line = Line(text, min(x0, x1), max(x0, x1), top - max(y0, y1), top - min(y0, y1))
        level = [each for each in lines if each.is_level_with(line)]
        before = max((each for each in level if each.left < line.left), key=lambda each: each.left, default=None)
        after = min((each for each in level if each.left > line.left), key=lambda each: each.left, default=None)
        if after and text in "☒☐" and (not before or after.left - line.right < line.left - before.right):
            lines.insert(lines.index(after), line)
        elif before:
            lines.insert(lines.index(before) + 1, line)
        else:
            name = _to_text(_inherit(annotation, "TU") or _inherit(annotation, "T"))
            lines.append(line._replace(text=f"{name}: {text}" if name else text))


def list_strikes(page: PDFPage) -> Iterator[Rule]:
    """Yield a line through each stretch of text that a reader has struck out. Four corners bound each stretch."""
    left, bottom = page.mediabox[:2]
    for annotation in map(dict_value, list_value(page.annots or [])):
        if _to_text(annotation.get("Subtype")) == "StrikeOut":
            corners = [float(resolve1(each)) for each in list_value(annotation.get("QuadPoints", []))]
            for start in range(0, len(corners) - 7, 8):
                xs, ys = corners[start : start + 8 : 2], corners[start + 1 : start + 8 : 2]
                yield sum(ys) / 4 - bottom, min(xs) - left, max(xs) - left


def _read_annotation(annotation: dict[str, Any]) -> str:
    kind = _to_text(annotation.get("Subtype"))
    if resolve1(annotation.get("F", 0)) & HIDDEN or kind in ("Link", "Popup"):
        return ""
    if kind != "Widget":
        return _to_text(annotation.get("Contents"))
    if (_inherit(annotation, "Ff") or 0) & (PASSWORD | PUSH_BUTTON):
        return ""
    value = _inherit(annotation, "V")
    if _to_text(_inherit(annotation, "FT")) == "Btn":
        return "☐" if _to_text(annotation.get("AS", value)) in ("", "Off") else "☒"
    # A list may store a code for each choice that it shows.
    pairs = (each for each in map(resolve1, _inherit(annotation, "Opt") or ()) if isinstance(each, list))
    shown = {_to_text(pair[0]): _to_text(pair[-1]) for pair in pairs}
    return ", ".join(shown.get(text, text) for text in map(_to_text, value if isinstance(value, list) else [value]))


def _inherit(field: dict[str, Any], key: str) -> Any:
    for _step in range(DEEPEST_FIELD):
        if key in field or "Parent" not in field:
            break
        field = dict_value(field["Parent"])
    return resolve1(field.get(key))


def _to_text(value: Any) -> str:
    match resolve1(value):
        case PSLiteral(name=name):
            return str(name)
        case PDFStream() as stream:
            return _to_text(stream.get_data())
        case bytes(data):
            return "\n".join(decode_text(data).strip().splitlines())
    return ""
