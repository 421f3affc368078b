"""A web page's own headline and date. It has many others: its site's, its footnotes' and other stories'."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice

from bs4 import BeautifulSoup
from bs4.element import NavigableString, PageElement

from xingxi.importing.formats import dates

NAMES = "meta[name=ArticleTitle i], meta[property='og:title']"
DECLARATIONS = "meta, script[type='application/ld+json']"
DATELINE = re.compile(
    r"(?:(?:发[布表](?:时间|日期|于)|\b(?:published|posted)(?: on)?)[:： ]*"
    r"|^(?=.{8,20} (?:--|[–—]) ))(?P<date>.{8,20})",
    re.IGNORECASE | re.MULTILINE,
)
OPENING = 1_000  # characters
SHORTEST_LEAD = 40  # characters
LEAST_OF_NAME = 1 / 3
PLACES = 3  # A page may show its headline in a bar or a trail before its own place.
TEXTS_UNDER = 25
BYLINE_TEXT = 120  # characters. A longer text is the article's own, and its dates are those of its story.


def keep_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def list_names(page: BeautifulSoup) -> list[str]:
    names = [str(each.get("content", "")) for each in page.select(NAMES)]
    return list(filter(keep_letters, [*names, page.title.get_text() if page.title else ""]))


def select_declarations(page: BeautifulSoup) -> str:
    """Return a page with only what this one declares of itself."""
    return f"<html><head>{''.join(map(str, page.select(DECLARATIONS)))}</head></html>"


def find_headlines(page: BeautifulSoup, names: list[str]) -> list[PageElement]:
    """Return the elements that show the most of the page's name, which often has the site's added to it."""
    wanted = list(map(keep_letters, names))
    elements: list[PageElement] = [*page.select("h1, h2, h3"), *page.strings]
    texts = [keep_letters(each.get_text()) for each in elements]
    named = (text for text in texts for name in wanted if len(text) >= LEAST_OF_NAME * len(name) and text in name)
    headline = max(named, key=len, default=None)
    found = [element for element, text in zip(elements, texts, strict=True) if text == headline]
    return found or [*page.select("h1")[:1]]


def find_date(headlines: list[PageElement]) -> datetime | None:
    """Return the date under a headline, or just above it. Further down, the same words are only a mention."""
    first = headlines[:PLACES]
    under = (text for headline in first for text in _read_short(headline, headline.next_elements, TEXTS_UNDER))
    above = (text for headline in first for text in _read_short(headline, headline.previous_elements, 1))
    return next(filter(None, map(dates.find_date, chain(under, above))), None)


def find_lead(headlines: list[PageElement], text: str) -> list[str]:
    """Return the paragraphs under a headline that its article's text lacks, as the extractor often misses them."""
    stored = keep_letters(text)
    under = headlines[0].find_all_next(["p", "h2"], limit=PLACES) if headlines else []
    prose = [" ".join(each.get_text().split()) for each in under if not each.find("a")]
    return [each for each in prose if len(each) >= SHORTEST_LEAD and keep_letters(each) not in stored]


def find_dateline(text: str) -> datetime | None:
    """Return a date that the opening of an article labels as its own, or begins a paragraph with."""
    found = (dates.find_date(match["date"]) for match in DATELINE.finditer(text, 0, OPENING))
    return next(filter(None, found), None)


def _read_short(headline: PageElement, elements: Iterator[PageElement], limit: int) -> Iterator[str]:
    texts = (each for each in elements if type(each) is NavigableString and each.strip() not in headline.get_text())
    for text in islice(texts, limit):
        if len(text.strip()) > BYLINE_TEXT:
            return
        yield f"{text.parent.get('datetime', '') if text.parent else ''} {text}"
