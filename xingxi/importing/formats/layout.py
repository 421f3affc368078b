"""Puts the lines of a page in the order in which one reads them.

That is nearly always the order in which they are drawn, which also keeps a table's rows together. Only columns of prose
that are drawn row by row are taken apart.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

MOST_GUTTERS = 6
FEWEST_COLUMNS = 3
# A column of prose has lines of this many letters. Most of them are full, and go on with a sentence.
SHORTEST_PROSE = 18
FULL = 0.7  # of the widest
MOST = 0.5
BROKEN_WORD = re.compile(r"\w-")


class Box(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float


class Line(NamedTuple):
    text: str
    left: float
    right: float
    top: float  # from the top of the page
    bottom: float
    cell: Box | None = None  # of a ruled table

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def measure_distance(self, other: "Line") -> float:
        """The gap between them across the page, which is negative if one stands over the other."""
        return max(self.left, other.left) - min(self.right, other.right)

    def is_level_with(self, other: "Line") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > min(self.height, other.height) / 2


def join_lines(lines: list[Line]) -> str:
    lines = list(_merge_cells(lines))
    for gutter in _find_gutters(lines):
        lines = list(_untangle(lines, gutter))
    rows: list[list[Line]] = []
    for line in lines:
        if rows and line.is_level_with(rows[-1][-1]) and line.left > rows[-1][-1].left:
            rows[-1].append(line)
        else:
            rows.append([line])
    return "\n".join(
        text for _has_cells, run in groupby(rows, lambda row: len(row) > 1) for text in _write_rows(list(run))
    )


def _merge_cells(lines: list[Line]) -> Iterator[Line]:
    """Make one line of each cell's, as large as the cell, so that a row's cells are level."""
    for cell, group in groupby(lines, lambda line: line.cell):
        own = list(group)
        if cell:
            own = [Line(reduce(_unwrap, (line.text for line in own)), **cell._asdict(), cell=cell)]
        yield from own


def _unwrap(before: str, after: str) -> str:
    is_broken = BROKEN_WORD.fullmatch(before[-2:]) or (_is_wide(before[-1]) and _is_wide(after[0]))
    return before + after if is_broken else f"{before} {after}"


def _write_rows(rows: list[list[Line]]) -> Iterator[str]:
    """In a table, each cell goes under the nearest of the fullest row's, so that an empty one keeps its place."""
    columns = max(rows, key=len)
    is_table = len(rows) > 1 and len(columns) >= FEWEST_COLUMNS
    for row in rows:
        cells = {min(columns, key=cell.measure_distance): cell.text for cell in row}
        if (is_table or row[0].cell) and len(cells) == len(row):
            yield " | ".join(cells.get(column, "") for column in columns).strip()
        else:
            yield " ".join(cell.text for cell in row)


def _find_gutters(lines: list[Line]) -> list[float]:
    """Return the places just before an edge at which several lines begin, from the left."""
    edges = Counter(round(line.left / 4) * 4 for line in lines)
    return sorted(edge - 3 for edge, count in edges.most_common(MOST_GUTTERS) if count > 1)


def _untangle(lines: list[Line], gutter: float) -> Iterator[Line]:
    """A line across the gutter, such as a title, ends the columns above it. So does a ruled table."""
    for _is_apart, group in groupby(lines, lambda line: line.cell or line.left < gutter < line.right):
        band = list(group)
        left = [line for line in band if line.left < gutter]
        right = [line for line in band if line.left >= gutter]
        switches = sum((one.left < gutter) != (other.left < gutter) for one, other in pairwise(band))
        is_tangled = switches > min(len(left), len(right)) > 1
        yield from left + right if is_tangled and _is_prose(left) and _is_prose(right) else band


def _is_prose(lines: list[Line]) -> bool:
    widest = max(line.right - line.left for line in lines)
    full = sum(line.right - line.left >= FULL * widest for line in lines)
    going_on = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines[1:])
    is_wordy = median(_count_letters(line.text) for line in lines) >= SHORTEST_PROSE
    return is_wordy and full > MOST * len(lines) and going_on >= MOST * (len(lines) - 1)


def _count_letters(text: str) -> int:
    """A Chinese character counts as two."""
    return len(text) + sum(map(_is_wide, text))


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")
