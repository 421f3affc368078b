"""Writes each row of a table with its column headings, so that it can be found and understood by itself."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, takewhile

from xingxi.importing.formats.items import Piece

ROWS_SEEN = 30  # to find the header among
MOST_PLACES = 100  # Nobody could count further, and a stray cell may be thousands of columns away.
PIECE_SIZE = 100_000
# A number, an amount, a date or a time. A year or a month may head a column.
FIGURE = re.compile(r"(?!(?:19|20)\d\d(?:[-/]\d\d)?\Z)[-+($€£¥]*\d[\d\s.,:/%)€-]*")
NO_VALUE = re.compile(r"\W+|n/?a|none|nil|null|tb[acd]|unknown|pending|暂?无|待定|未知|不详", re.IGNORECASE)

Row = dict[int, str]  # the cells that hold something, by column


def build_pieces(rows: Iterable[Iterable[str]], heading: str = "") -> Iterator[Piece]:
    filled = ({column: " ".join(cell.split()) for column, cell in enumerate(row) if cell.strip()} for row in rows)
    lines = _write_rows(filled)
    while text := "\n".join(_take_piece(lines)):
        yield Piece(f"# {heading}\n{text}" if heading else text)


def _take_piece(lines: Iterator[str]) -> Iterator[str]:
    length = 0
    while length < PIECE_SIZE and (line := next(lines, "")):
        length += len(line)
        yield line


def _write_rows(rows: Iterator[Row]) -> Iterator[str]:
    """What stands above the header, such as a title, is written as it is, and so is the header."""
    spaced = _note_gaps(rows)
    opening = list(islice(spaced, ROWS_SEEN))
    first = _find_header(opening)
    header: Row = {}
    before: Row = {}
    for (row, follows_gap), (after, _follows_gap) in pairwise(chain(opening, spaced, [({}, False)])):
        is_apart = follows_gap or not row.items().isdisjoint(header.items())
        if row is first or row == header or (header and is_apart and _begins_table(before, row, after)):
            header = before = row
        elif before is header and _continues_header(header, row, after):
            header = _join_headers(header, before := row)
        is_named = row is not before and not _is_filled_in(row) and (len(row) > 1 or 0 not in row or len(header) < 3)
        yield _write_row(row, header if is_named else {}) if header else _write_in_place(row)
        before = row if len(row) > 1 else before


def _write_row(row: Row, header: Row) -> str:
    return " | ".join(f"{header[column]}: {cell}" if column in header else cell for column, cell in row.items())


def _write_in_place(row: Row) -> str:
    """With no headings, only its place tells a cell's column, so the empty cells before it stay."""
    columns = range(max(row) + 1) if len(row) > 1 and max(row) < MOST_PLACES else row
    return " | ".join(row.get(column, "") for column in columns)


def _note_gaps(rows: Iterable[Row]) -> Iterator[tuple[Row, bool]]:
    """Yield each row that holds something, with whether an empty row or a title stands above it."""
    follows_gap = False
    for row in rows:
        if row:
            yield row, follows_gap
        follows_gap = len(row) < 2


def _find_header(opening: list[tuple[Row, bool]]) -> Row | None:
    """Return the first row that is about as wide as the table, unless it holds figures as the others do."""
    widest = max((len(row) for row, _follows_gap in opening), default=0)
    for position, (row, _follows_gap) in enumerate(opening):
        if _is_filled_in(row):
            continue
        if not _find_figures(row) and len(row) >= min(widest, max(2, widest / 2)):
            below = opening[position + 1 :]
            block = [each for each, _follows_gap in takewhile(lambda pair: not pair[1], below)]
            return _find_header_below(row, below) or (None if _is_form(block) else row)
        if len(row) > widest / 2:
            break
    return None


def _is_filled_in(row: Row) -> bool:
    """Whether a row holds labels with their values, as "Owner: | Bo" does."""
    are_labels = [cell.endswith((":", "：")) for cell in row.values()]
    return are_labels[0] and not all(are_labels)


def _is_form(rows: list[Row]) -> bool:
    """Whether labels and their values stand side by side. The figures are then among words, in every second column."""
    columns = {column for row in rows for column in _find_figures(row)}
    values = [row[column] for row in rows for column in columns & row.keys() if not _is_missing(row[column])]
    words = [each for each in values if not FIGURE.fullmatch(each)]
    first = min((min(row) for row in rows), default=0)
    is_every_second = bool(columns) and all((column - first) % 2 for column in columns)
    return is_every_second and max(map(len, rows)) % 2 == 0 and 3 * len(words) >= len(values)


def _find_header_below(note: Row, rows: list[tuple[Row, bool]]) -> Row | None:
    """Notes can fill a row too. The header then stands right over the figures, and is wider or set apart."""
    for position, ((row, follows_gap), (after, _follows_gap)) in enumerate(pairwise(rows)):
        if _find_figures(row):
            break
        if _find_figures(after) and row.keys() >= after.keys():
            is_wider = position > 0 and len(row) > len(note)
            return row if is_wider or (follows_gap and _names_figures(row, after)) else None
    return None


def _begins_table(before: Row, row: Row, after: Row) -> bool:
    """Whether a row of words between rows of figures heads a further table."""
    is_different = (before.keys(), _find_figures(before)) != (after.keys(), _find_figures(after))
    has_figures = bool(_find_figures(before) and _find_figures(after))
    is_full = len(row) > 1 and row.keys() >= after.keys() and not _find_figures(row)
    return has_figures and is_full and (is_different or _names_figures(row, after))


def _names_figures(row: Row, after: Row) -> bool:
    """Whether the words above some figures read as headings, and not as values that are missing."""
    return not any(_is_missing(row[column]) for column in _find_figures(after))


def _is_missing(cell: str) -> bool:
    """Whether a cell among figures only says why there is none, as "sold out" does."""
    return cell.islower() or bool(NO_VALUE.fullmatch(cell))


def _continues_header(header: Row, row: Row, after: Row) -> bool:
    """Whether a row of words names the columns that a heading above it spans."""
    return bool(header and row.keys() - header.keys() and _find_figures(after) & row.keys() and not _find_figures(row))


def _join_headers(upper: Row, lower: Row) -> Row:
    joined = {}
    spanning = ""
    for column in sorted(upper | lower):
        spanning = upper.get(column, spanning)
        joined[column] = " ".join(filter(None, dict.fromkeys([spanning, lower.get(column, "")])))
    return joined


def _find_figures(row: Row) -> set[int]:
    return {column for column, cell in row.items() if FIGURE.fullmatch(cell)}
