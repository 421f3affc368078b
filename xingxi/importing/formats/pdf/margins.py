"""Finds a PDF's running headers and footers, which would otherwise stand inside a sentence that crosses pages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from xingxi.importing.formats.layout import Line
from xingxi.importing.formats.pdf.pages import Page

MARGIN = 0.1  # of a page's height
# The first or the last row also counts this far in, if it stands apart.
WIDE_MARGIN = 0.2
FEWEST_PAGES = 3
TITLE_SIZE = 1.2  # of the usual line
NUMBER = re.compile(r"\d{1,6}")
PAGE_NUMBER = re.compile(r"(?>(?:[\W第]|page)*)\d{1,4}(?:(?>(?:[\W页頁共]|of)+)\d{1,4})?[\W页頁]*+", re.IGNORECASE)


def take_running_lines(pages: list[Page]) -> list[str]:
    """Take them off their pages, and return each once. A page's number says nothing without its page."""
    places = defaultdict(list)
    for number, page in enumerate(pages):
        for line in _find_marginal(page):
            for text in _list_forms(line.text, number):
                places[text, line.top < page.height / 2].append((number, line))
    texts = []
    for found in places.values():
        if len({number for number, _line in found}) >= max(min(FEWEST_PAGES, len(pages)), 2):
            texts.append(found[0][1].text)
            for number, line in found:
                pages[number].lines = [each for each in pages[number].lines if each is not line]
    return [text for text in dict.fromkeys(texts) if not PAGE_NUMBER.fullmatch(text)]


def _find_marginal(page: Page) -> list[Line]:
    """Return the lines that stand apart at the top or the foot, as a title and a table's first and last rows do not."""
    lines = sorted(page.lines, key=lambda line: line.top)
    usual = median(line.height for line in lines) if lines else 0
    found: list[Line] = []
    for from_edge in (lines, lines[::-1]):
        for count, line in enumerate(from_edge[:-1], 1):
            distance = line.bottom if from_edge is lines else page.height - line.top
            reach = WIDE_MARGIN if line.is_level_with(from_edge[0]) else MARGIN
            if distance > reach * page.height or line.height > TITLE_SIZE * usual:
                break
            if abs(from_edge[count].top - line.top) > 1.8 * usual:
                found += from_edge[:count]
                break
    return found


def _list_forms(text: str, page: int) -> Iterator[str]:
    """Yield a line as it stands, and with each of its numbers taken for one that counts the pages."""
    yield text
    for number in NUMBER.finditer(text):
        yield f"{text[: number.start()]}\0{int(number[0]) - page}\0{text[number.end() :]}"
