"""Finds the cell of a ruled table in which each line stands, since a cell's text may run to several lines."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, pairwise, starmap

from xingxi.importing.formats.layout import Box, Line
from xingxi.importing.formats.pdf.lines import Rule, Rules

SLACK = 3  # points by which a rule may stop short of a corner


def mark_cells(lines: list[Line], rules: Rules, page_height: float) -> list[Line]:
    boxed = [line._replace(cell=_find_box(line, rules, page_height)) for line in lines]
    rows = _find_rows(boxed)
    return [line if line.cell and line.cell.top in rows else line._replace(cell=None) for line in boxed]


def _find_rows(lines: list[Line]) -> set[float]:
    """Return the tops of the rows in which each box is one cell. A frame around a page's columns makes no table.

    A box holds several rows if the drawing comes back to it, and several columns if its lines stand side by side.
    """
    runs = [(box, list(own)) for box, own in groupby(lines, lambda line: line.cell) if box]
    visits = Counter(box for box, _own in runs)
    widths = Counter(box.top for box in visits)
    crowded = {box.top for box, own in runs if visits[box] > 1 or any(starmap(Line.is_level_with, pairwise(own)))}
    return {top for top, count in widths.items() if count > 1} - crowded if len(widths) > 1 else set()


def _find_box(line: Line, rules: Rules, page_height: float) -> Box | None:
    """A table may be open at its sides, and its outer cells then end where their level rules do."""
    x = (line.left + line.right) / 2
    y = page_height - (line.top + line.bottom) / 2
    before, after = _find_around(rules.upright, x, y, y)
    if not (before or after):
        return None
    left = before[0] if before else line.left
    right = after[0] if after else line.right
    below, above = _find_around(rules.level, y, left + SLACK, right - SLACK)
    if not (below and above):
        return None
    top, start, end = above
    edges = (left if before else start, right if after else end, page_height - top, page_height - below[0])
    return Box(*map(round, edges))


def _find_around(rules: list[Rule], place: float, low: float, high: float) -> tuple[Rule | None, Rule | None]:
    """Return the nearest rule on each side of a place, of those that run from `low` to `high`."""

    def find_first(positions: Iterable[int]) -> Rule | None:
        return next((rules[at] for at in positions if rules[at][1] <= low and high <= rules[at][2]), None)

    middle = bisect_left(rules, (place,))
    return find_first(reversed(range(middle))), find_first(range(middle, len(rules)))
