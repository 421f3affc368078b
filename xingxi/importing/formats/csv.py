"""Tables as text, with commas, semicolons, tabs or bars between their cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from spaces.lib import limits
from xingxi.importing.formats import tables
from xingxi.importing.formats.items import ImportItem, join_pieces
from xingxi.importing.inputs.files import InputFile, library_errors

SEPARATORS = "\t;,|"
DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # for Excel
SAMPLE = 100_000  # characters

csv.field_size_limit(limits.SOURCE)


def parse(file: InputFile) -> Iterator[ImportItem]:
    text = file.text()
    if declared := DECLARED.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else max(SEPARATORS, key=lambda each: _count_regular(text[:SAMPLE], each))
    rows = _read_rows(text, separator, is_quoted=not _has_stray_quotes(text[:SAMPLE], separator))
    yield from join_pieces(file, tables.build_pieces(rows))


def _read_rows(text: str, separator: str, *, is_quoted: bool = True) -> Iterator[list[str]]:
    quoting: Any = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    with library_errors():
        yield from csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting, skipinitialspace=True)


def _has_stray_quotes(text: str, separator: str) -> bool:
    """Whether quotes would join lines that are each a whole row, as marks for inches and ditto do."""
    text = text.rpartition("\n")[0] if len(text) == SAMPLE else text
    widths = [len(row) for row in _read_rows(text, separator, is_quoted=False) if row]
    is_regular = len(set(widths)) == 1 and widths[0] > 1
    return is_regular and sum(map(bool, _read_rows(text, separator))) < len(widths)


def _count_regular(text: str, separator: str) -> int:
    """Count the first rows that a separator cuts alike. `csv.Sniffer` is misled by a title or a decimal comma."""
    widths = Counter(len(row) for row in islice(_read_rows(text, separator), tables.ROWS_SEEN) if len(row) > 1)
    return max(widths.values(), default=0)
