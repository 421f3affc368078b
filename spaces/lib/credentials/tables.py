"""Credentials that are known by the heading of their column in a table."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from spaces.lib.credentials import words
from spaces.lib.credentials.values import value_at
from spaces.lib.spans import Span

NAME = r"pass(?:word|wd|phrase|code)?|pwd?|pin|secret|token|api[ _]?key|密码|密碼|口令|密钥|令牌"
# A whole cell that names a credential, perhaps with its owner: "Wi-Fi password", "登录密码".
HEADING = re.compile(rf"""[\s"*`]*+(?:[\w-]{{1,20}}[ _]|[^\0-~]{{1,6}})??(?P<name>{NAME})s?[\s"*`]*+""")
AT_CELL_END = re.compile(rf"""(?:{NAME})s?[ "*`]*+(?:[|\t,;]|\r?$)""", re.MULTILINE)
LINE = re.compile(r"[^\r\n]*+(?:\r?\n|\Z)")
CELLS = {mark: re.compile(rf'(?:^|(?<=[{mark}]))(?: *+"[^"]*+"|[^{mark}\r\n]*+)') for mark in "|\t;,"}
# A row that is written with its headings, as those of an imported table are.
LABELLED = re.compile(rf"(?P<name>{NAME})s?: (?P<value>[^|\n]{{4,100}}?)(?P<bar> \||$)", re.MULTILINE)
# A printed table with no rules has only spaces between its cells, and its header is known by its capitals.
TITLE_WORD = r"(?:[A-Z][\w-]{0,20}+|[一-鿿]{1,6}+)"
SPACED_HEADER = re.compile(rf"^ *+{TITLE_WORD}(?: ++{TITLE_WORD}){{1,7}} *+\r?\n", re.MULTILINE)
WORD = re.compile(r"\S+")
HAVE_OTHER_MEANINGS = ("pass", "token", "secret", "pin", "令牌")
COUNT = re.compile(r"[\d,.]{1,10}[kKM%]?")
WORDS_IN_A_CELL = 2
LONGEST_HEADER = 1_000

Splitter = Callable[[str], Iterable[re.Match[str]]]  # gives a row's cells


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from _find_in_columns(text, lowered)
    yield from _find_in_spaced_columns(text)
    for cell in LABELLED.finditer(lowered) if " | " in text else ():
        before = lowered[max(cell.start() - 40, 0) : cell.start()].rpartition("\n")[2]
        heading = before.rpartition("|")[2] + cell["name"]
        is_code = re.match(r" (?:none|null|undefined)\b", lowered[cell.end() : cell.end() + 11])
        if (cell["bar"] or " | " in before) and HEADING.fullmatch(heading) and not is_code:
            yield from _read_cell(text, *cell.span("value"), cell["name"], is_table=True)


def _find_in_columns(text: str, lowered: str) -> Iterator[Span]:
    end = 0
    for label in AT_CELL_END.finditer(lowered):
        if label.start() < end:
            continue
        start = lowered.rfind("\n", end, label.start()) + 1 or end
        header = next(LINE.finditer(lowered, start))
        end = header.end()
        if not (mark := next((each for each in CELLS if each in header[0]), "")) or len(header[0]) > LONGEST_HEADER:
            continue
        headings = [HEADING.fullmatch(cell) for cell in CELLS[mark].findall(header[0])]
        if any(headings) and not _is_row_of_a_form(text, header, mark):
            found, end = _read_rows(text, end, headings, CELLS[mark].finditer, is_table=mark in "|\t")
            yield from found


def _find_in_spaced_columns(text: str) -> Iterator[Span]:
    end = 0
    for header in SPACED_HEADER.finditer(text):
        headings = [HEADING.fullmatch(word) for word in header[0].lower().split()]
        if any(headings) and header.start() >= end:
            split = partial(_split_before_last_cell, columns=len(headings)) if headings[-1] else WORD.finditer
            found, end = _read_rows(text, header.end(), headings, split, is_table=False)
            yield from found


def _split_before_last_cell(row: str, columns: int) -> list[re.Match[str]]:
    """Return a word for each column, of which only the last is sure: the cells before it may have several."""
    cells = list(WORD.finditer(row))
    return cells[-columns:] if len(cells) <= WORDS_IN_A_CELL * columns else cells


def _read_rows(
    text: str, end: int, headings: list[re.Match[str] | None], split: Splitter, *, is_table: bool
) -> tuple[list[Span], int]:
    """Return the credentials in the rows below a header's `end`, and where the last row ends."""
    found: list[Span] = []
    for line in LINE.finditer(text, end):
        cells = list(split(line[0]))
        if len(cells) != len(headings):
            break
        end = line.end()
        for heading, cell in zip(headings, cells, strict=True):
            span = (line.start() + cell.start(), line.start() + cell.end())
            found += _read_cell(text, *span, heading["name"], is_table=is_table) if heading else ()
    return found, end


def _is_row_of_a_form(text: str, line: re.Match[str], mark: str) -> bool:
    """Whether a line has a label and its value, in a table whose first column holds labels."""
    first, *others = [cell.strip() for cell in CELLS[mark].findall(line[0]) if cell.strip()]
    above = text[text.rfind("\n", 0, max(line.start() - 1, 0)) + 1 : line.start()]
    return bool(HEADING.fullmatch(first)) and (mark in above or any(re.search(r"\d", cell) for cell in others))


def _read_cell(text: str, start: int, end: int, name: str, *, is_table: bool) -> Iterator[Span]:
    """In what is plainly a table of passwords, any word is one. Code has commas too, and a token other meanings."""
    is_plain = is_table and name not in HAVE_OTHER_MEANINGS
    cell = text[start:end]
    content = cell.strip(' "*`')
    value = value_at(content, 0)
    is_remark = any(map(words.is_common, content.split())) or (" " in content and not is_plain)
    if name in ("pass", "token") and COUNT.fullmatch(content):
        return
    if not value or value.is_placeholder or is_remark or len(content) < 4 or words.is_state(value.core):
        return
    if value.is_odd or content.isdigit() or (is_plain and not value.is_identifier):
        yield start + cell.index(content), start + cell.index(content) + len(content)
