"""Excel workbooks: each sheet that is shown, with its cells as they are shown."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

import openpyxl
from django.utils.translation import gettext as _
from openpyxl.worksheet.cell_range import CellRange

from knowledge.models.gaps import GapKind
from spaces.lib import limits
from xingxi.importing.formats import inline, tables
from xingxi.importing.formats.items import ImportItem, Piece, join_pieces
from xingxi.importing.formats.zipped import Parts
from xingxi.importing.inputs.files import InputFile, RefusedError, library_errors

# It warns of each feature that it would lose in saving.
warnings.filterwarnings("ignore", module="openpyxl")

# The digits of a number's format, and what it writes out beside them.
DIGITS = re.compile(r"[ \\]*(?P<digits>[#0,]*0(?:\.(?P<decimals>0+))?)[ \\]*")
UNIT = re.compile(r'\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|"([^"]*)"|([$€£¥￥%+])')
AS_TEXT = re.compile(r'"[^"]*"|\\.')
CONDITION = re.compile(r"\[[<>=]")
# A formula whose result is text may rightly have an empty one.
NO_RESULT = re.compile(rb'<c (?![^<>]*t="str")[^<>]*+><f[^<>]*+>[^<]*+</f>(?:<v ?/>|<v></v>)?</c>')
MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
CHUNK_BYTES = 1024**2


def parse(file: InputFile) -> Iterator[ImportItem]:
    parts = Parts(file)
    size = sum(member.file_size for name, member in parts.members.items() if name.endswith(".xml"))
    if size > limits.WORKBOOK_XML_BYTES:
        raise RefusedError(_("Its sheets unpack to over the limit of 300 MB. Split the file."))
    yield from join_pieces(file, _read_sheets(parts))


def _read_sheets(parts: Parts) -> Iterator[Piece]:
    with library_errors():
        book = openpyxl.load_workbook(io.BytesIO(parts.content), read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield from _read_sheet(sheet)
                yield from _read_comments(parts, sheet)
            else:
                yield Piece("", gaps=[GapKind.HIDDEN])
    if any(name.startswith("xl/charts/") for name in parts.members):
        yield Piece("", gaps=[GapKind.OBJECT])


def _read_sheet(sheet: Any) -> Iterator[Piece]:
    """Its XML is also scanned, for the two things that the library does not tell when it streams."""
    merged: dict[int, list[CellRange]] = defaultdict(list)  # by their first rows
    lacks_results = False
    with sheet._get_source() as xml:
        chunk = b""
        while more := xml.read(CHUNK_BYTES):
            chunk = chunk[-100:] + more
            lacks_results |= bool(NO_RESULT.search(chunk))
            for cells in (CellRange(each.decode()) for each in MERGED.findall(chunk)):
                merged[cells.min_row].append(cells)
    sheet.reset_dimensions()  # Many programs state them wrongly.
    yield from tables.build_pieces(_read_rows(sheet, merged), sheet.title)
    yield Piece("", gaps=[GapKind.FORMULA] * lacks_results)


def _read_comments(parts: Parts, sheet: Any) -> Iterator[Piece]:
    for kind, path in parts.read_relations(sheet._worksheet_path).values():
        if kind == "comments" and path in parts:
            texts = {each.get("ref"): "".join(each.itertext()).strip() for each in parts.parse(path).iter("{*}comment")}
            yield Piece("\n".join(f"Comment on {sheet.title}!{cell}: {text}" for cell, text in texts.items()))


def _read_rows(sheet: Any, merged: dict[int, list[CellRange]]) -> Iterator[list[str]]:
    """A cell that spans several rows belongs to each of them, and so do words that span columns with headings."""
    spanning: dict[int, tuple[int, str]] = {}  # the last row and the text of each such cell, by its column
    headed: set[int] = set()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = list(map(_read_cell, cells))
        for span in (each for each in merged.get(number, ()) if each.min_col <= len(row)):
            first = span.min_col - 1
            is_shared = first and headed.issuperset(range(first, span.max_col)) and not tables.FIGURE.match(row[first])
            columns = range(first, span.max_col) if is_shared else [first]
            spanning |= dict.fromkeys(columns, (span.max_row, row[first]))
        for column, (last, text) in spanning.items() if any(row) else ():
            if number <= last:
                row += [""] * (column + 1 - len(row))
                row[column] = text
        headed.update(column for column, text in enumerate(row) if text and merged)
        yield row


def _read_cell(cell: Any) -> str:
    text = _format_cell(cell)
    return inline.struck(text) if text and cell.font.strike else text


def _format_cell(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case datetime() as moment:
            return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ", "seconds")
        case timedelta() as span:
            minutes, seconds = divmod(abs(round(span.total_seconds())), 60)
            return f"{'-' * (span.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case int(number) | float(number):
            return _format_number(number, cell.number_format)
    return str(cell.value)


def _format_number(number: float, number_format: str) -> str:
    """Obey a format's percent sign, unit, leading zeros and decimals. Thousands stay together, as people type them.

    A format that does more, such as showing millions or an exponent, gives way to the number itself.
    """
    pattern, *others = number_format.split(";")
    digits = DIGITS.fullmatch(UNIT.sub(lambda unit: " " * len(unit[0]), pattern))
    has_other_unit = number < 0 and others and _read_units(others[0]) != _read_units(pattern)
    if not digits or has_other_unit or CONDITION.search(number_format):
        return f"{number:.15g}"
    before = _read_units(pattern[: digits.start("digits")])
    after = _read_units(pattern[digits.end("digits") :])
    decimals = len(digits["decimals"] or "")
    shown = number * 100 if "%" in AS_TEXT.sub("", pattern) else number
    width = digits["digits"].count("0") + bool(decimals)
    with localcontext(rounding=ROUND_HALF_UP):  # as a spreadsheet rounds its fifteen digits
        return f"{before}{Decimal(f'{shown:.15g}'):0{width}.{decimals}f}{after}".strip()


def _read_units(pattern: str) -> str:
    return "".join(map("".join, UNIT.findall(pattern)))
