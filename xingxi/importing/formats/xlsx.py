"""Excel workbooks: each sheet that is shown, with its cells as they are shown."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

import openpyxl
from django.utils.translation import gettext as _

from knowledge.models.gaps import GapKind
from spaces.lib import limits
from xingxi.importing.formats import tables
from xingxi.importing.formats.items import ImportItem, Piece, join_pieces
from xingxi.importing.formats.zipped import Parts
from xingxi.importing.inputs.files import InputFile, RefusedError, library_errors

# It warns of each feature that it would lose in saving.
warnings.filterwarnings("ignore", module="openpyxl")

# The digits of a number's format, and what it writes out beside them.
DIGITS = re.compile(r"(?P<whole>[#0,]*0)(?:\.(?P<decimals>0+)(?![#E])|(?![.#?E /]*[#?E]))")
UNIT = re.compile(r'\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|"([^"]*)"|([$€£¥￥%])')
NO_RESULT = re.compile(rb"</f>\s*+(?:<v\s*/>|<v></v>)?</c>")


def parse(file: InputFile) -> Iterator[ImportItem]:
    parts = Parts(file)
    size = sum(member.file_size for name, member in parts.members.items() if name.endswith(".xml"))
    if size > limits.WORKBOOK_XML_BYTES:
        raise RefusedError(_("Its sheets unpack to over the limit of 300 MB. Split the file."))
    yield from join_pieces(file, _read_sheets(file, parts))


def _read_sheets(file: InputFile, parts: Parts) -> Iterator[Piece]:
    with library_errors():
        book = openpyxl.load_workbook(io.BytesIO(file.read()), read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                yield Piece("", gaps=[GapKind.HIDDEN])
                continue
            sheet.reset_dimensions()  # Many programs state them wrongly.
            yield from tables.build_pieces((map(_format_cell, row) for row in sheet.iter_rows()), sheet.title)
        if any(_lacks_results(parts, name) for name in parts.members if name.startswith("xl/worksheets/sheet")):
            yield Piece("", gaps=[GapKind.FORMULA])
    if any(name.startswith("xl/charts/") for name in parts.members):
        yield Piece("", gaps=[GapKind.OBJECT])


def _lacks_results(parts: Parts, name: str) -> bool:
    """A program that only writes formulas leaves their results to Excel, all of them, so a sheet's start tells."""
    with parts.archive.open(parts.members[name]) as stream:
        return bool(NO_RESULT.search(stream.read(limits.SOURCE)))


def _format_cell(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case datetime() as moment:
            return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ", "seconds")
        case int(number) | float(number):
            return _format_number(number, cell.number_format.partition(";")[0])
    return str(cell.value)


def _format_number(number: float, pattern: str) -> str:
    """Obey a format's percent sign, unit, leading zeros and decimals. Thousands stay together, as people type them."""
    bare = UNIT.sub(lambda unit: " " * len(unit[0]), pattern)
    if not (digits := DIGITS.search(bare)):
        return f"{number:.15g}"
    before, after = (
        "".join(map("".join, UNIT.findall(side))) for side in (pattern[: digits.start()], pattern[digits.end() :])
    )
    decimals = len(digits["decimals"] or "")
    shown = number * 100 if after.startswith("%") else number
    return f"{before}{shown:0{bare.count('0') + bool(decimals)}.{decimals}f}{after}".strip()
