"""Turns a line of a PDF's characters into text, with its raised figures and struck words, cut into a table's cells."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from pdfminer.layout import LTAnno, LTChar, LTCurve, LTItem, LTRect, LTTextLine, LTTextLineHorizontal

from xingxi.importing.formats import inline
from xingxi.importing.formats.layout import Line

THIN = 2  # points
THICKEST_STRIKE = 4  # points, through a heading
# Of the size of a line's own letters.
SMALLER = 0.9
SHIFT = 0.1
MOST_SIZES = 3
LOWEST_STRIKE = 0.15
HIGHEST_STRIKE = 0.55
LEFTWARD_LETTER = "\u0590-\u065f\u066e-\u06ef\ufb1d-\ufdff\ufe70-\ufefc"  # Their digits run rightward.
LEFTWARD = re.compile(f"[{LEFTWARD_LETTER}][{LEFTWARD_LETTER} .,:-]*[{LEFTWARD_LETTER}]")

Glyph = LTChar | LTAnno  # The second is a space that the library has put in a gap.
Rule = tuple[float, float, float]  # its place across its own length, and its two ends


class Rules(NamedTuple):
    """The straight lines on a page, each list in the order of their places."""

    upright: list[Rule]
    level: list[Rule]


def list_rules(items: Iterable[LTItem], strikes: Iterable[Rule]) -> Rules:
    drawn = [item for item in items if isinstance(item, LTCurve)]
    upright = [(item.x0, item.y0, item.y1) for item in drawn if item.width <= THIN < item.height]
    flat = (item for item in drawn if item.height <= THICKEST_STRIKE < item.width)
    level = [((item.y0 + item.y1) / 2, item.x0, item.x1) for item in flat]
    for frame in drawn:
        if isinstance(frame, LTRect) and frame.stroke and min(frame.width, frame.height) > THICKEST_STRIKE:
            upright += [(x, frame.y0, frame.y1) for x in (frame.x0, frame.x1)]
            level += [(y, frame.x0, frame.x1) for y in (frame.y0, frame.y1)]
    return Rules(sorted(upright), sorted([*level, *strikes]))


def read_line(line: LTTextLine, rules: Rules, page_height: float, *, is_typeset: bool) -> Iterator[Line]:
    """Yield a line's text, cut at each rule that it crosses, since cells can stand as close as words."""
    is_across = isinstance(line, LTTextLineHorizontal)
    for cell in map(_turn_leftward_runs, _split_at_rules(line, rules.upright)) if is_across else [list(line)]:
        characters = [each for each in cell if isinstance(each, LTChar)]
        texts = _write_shifts(cell, characters) if is_across and is_typeset else [each.get_text() for each in cell]
        text = _join(cell, texts, _list_strikes(line, rules.level) if is_across else [])
        if text.strip():
            left = min(each.x0 for each in characters)
            right = max(each.x1 for each in characters)
            yield Line(text.strip(), left, right, page_height - line.y1, page_height - line.y0)


def _split_at_rules(line: LTTextLine, rules: list[Rule]) -> Iterator[list[Glyph]]:
    near = _select_between(rules, line.x0, line.x1)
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


def _turn_leftward_runs(cell: list[Glyph]) -> list[Glyph]:
    """Put Arabic and Hebrew in the order of reading, where it was drawn from the left as other text is."""
    turned = list(cell)
    for run in LEFTWARD.finditer("".join(glyph.get_text()[:1] or " " for glyph in cell)):
        first, last = cell[run.start()], cell[run.end() - 1]
        if isinstance(first, LTChar) and isinstance(last, LTChar) and first.x0 < last.x0:
            turned[slice(*run.span())] = reversed(cell[slice(*run.span())])
    return turned


def _select_between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


def _list_strikes(line: LTTextLine, rules: list[Rule]) -> list[Rule]:
    """A line that runs on past the text, as a chart's grid does, strikes nothing out."""
    near = _select_between(rules, line.y0, line.y1)
    return [rule for rule in near if line.x0 - line.height < rule[1] and rule[2] < line.x1 + line.height]


def _join(cell: list[Glyph], texts: list[str], strikes: list[Rule]) -> str:
    if not strikes:
        return "".join(texts)
    runs = groupby(zip(_mark_struck(cell, strikes), texts, strict=True), key=lambda pair: pair[0])
    joined = ((is_struck, "".join(text for _is_struck, text in run)) for is_struck, run in runs)
    return "".join(inline.struck(text) if is_struck else text for is_struck, text in joined)


def _mark_struck(cell: list[Glyph], strikes: list[Rule]) -> Iterator[bool]:
    """Yield whether a line runs through each letter. A space goes with the letter before it."""
    is_struck = False
    for glyph in cell:
        if isinstance(glyph, LTChar) and not glyph.get_text().isspace():
            middle = (glyph.x0 + glyph.x1) / 2
            rises = (place - glyph.matrix[5] for place, left, right in strikes if left <= middle <= right)
            is_struck = any(LOWEST_STRIKE * glyph.size < rise < HIGHEST_STRIKE * glyph.size for rise in rises)
        yield is_struck


def _write_shifts(cell: list[Glyph], characters: list[LTChar]) -> list[str]:
    """Keep 10³ from being read as 103. In the text that a scanner lays over a page, every letter has its own size."""
    largest = max(characters, key=lambda each: each.size)
    has_few_sizes = len({round(each.size, 1) for each in characters}) <= MOST_SIZES

    def write(glyph: Glyph) -> str:
        text = glyph.get_text()
        if not (has_few_sizes and isinstance(glyph, LTChar) and glyph.upright) or glyph.size > SMALLER * largest.size:
            return text
        rise = (glyph.matrix[5] - largest.matrix[5]) / largest.size
        return (inline.RAISED if rise > 0 else inline.LOWERED).get(text, text) if abs(rise) > SHIFT else text

    return [write(glyph) for glyph in cell]
