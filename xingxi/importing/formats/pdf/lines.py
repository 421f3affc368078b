"""Turns a line of a PDF's characters into text, with its raised figures, and cut into the cells of a table."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from pdfminer.layout import LTAnno, LTChar, LTCurve, LTItem, LTTextLine, LTTextLineHorizontal

from xingxi.importing.formats import inline
from xingxi.importing.formats.layout import Line

THIN = 2  # points
# Of the size of a line's own letters.
SMALLER = 0.9
SHIFT = 0.1
MOST_SIZES = 3

Glyph = LTChar | LTAnno  # The second is a space that the library has put in a gap.
Rule = tuple[float, float, float]  # its place across the page, its bottom and its top


def list_rules(items: Iterable[LTItem]) -> list[Rule]:
    """Return the upright lines that are drawn on a page, from the left."""
    drawn = (item for item in items if isinstance(item, LTCurve))
    return sorted((item.x0, item.y0, item.y1) for item in drawn if item.width <= THIN < item.height)


def read_line(line: LTTextLine, rules: list[Rule], page_height: float) -> Iterator[Line]:
    """Yield a line's text, cut at each rule that it crosses, since cells can stand as close as words."""
    is_across = isinstance(line, LTTextLineHorizontal)
    for cell in _split_at_rules(line, rules) if is_across else [list(line)]:
        characters = [each for each in cell if isinstance(each, LTChar)]
        text = _write_shifts(cell, characters) if is_across else line.get_text()
        if text.strip():
            left = min(each.x0 for each in characters)
            right = max(each.x1 for each in characters)
            yield Line(text.strip(), left, right, page_height - line.y1, page_height - line.y0)


def _split_at_rules(line: LTTextLine, rules: list[Rule]) -> Iterator[list[Glyph]]:
    near = rules[bisect_left(rules, (line.x0,)) : bisect_left(rules, (line.x1,))]
    crossing = [place for place, bottom, top in near if bottom <= (line.y0 + line.y1) / 2 <= top]
    cell: list[Glyph] = []
    end = line.x0
    for glyph in line:
        if isinstance(glyph, LTChar):
            if cell and any(end <= place <= glyph.x0 for place in crossing):
                yield cell
                cell = []
            end = glyph.x1
        cell.append(glyph)
    yield cell


def _write_shifts(cell: list[Glyph], characters: list[LTChar]) -> str:
    """Keep 10³ from being read as 103. In the text that a scanner lays over a page, every letter has its own size."""
    largest = max(characters, key=lambda each: each.size)
    is_typeset = len({round(each.size, 1) for each in characters}) <= MOST_SIZES

    def write(glyph: Glyph) -> str:
        text = glyph.get_text()
        if not (is_typeset and isinstance(glyph, LTChar) and glyph.upright) or glyph.size > SMALLER * largest.size:
            return text
        rise = (glyph.matrix[5] - largest.matrix[5]) / largest.size
        return (inline.RAISED if rise > 0 else inline.LOWERED).get(text, text) if abs(rise) > SHIFT else text

    return "".join(map(write, cell))
