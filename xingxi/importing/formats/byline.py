"""A web page's own headline and date. It has many others: its site's, its footnotes' and other stories'."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement

from xingxi.importing.formats import dates

NAMES = "meta[name=ArticleTitle i], meta[property='og:title']"
KEYS = ("name", "property", "itemprop")
PUBLISHED = re.compile(r"publish|(?:pub|release|display)_?date|created|issued|^date(?!modified)|\.date$", re.IGNORECASE)
PUBLISHED_IN_DATA = re.compile(r'"(?:datePublished|pubDate)"\s*:\s*"([^"]+)"')
MARKED_DATE = "time.published, time[pubdate], [itemprop=datePublished], .dt-published"
UPDATE = re.compile(r"\bupdate|更新", re.IGNORECASE)  # Its date serves only if there is no other.
LONG_NUMBER = re.compile(r"\d{8,}")  # On a page it is a licence or an id, and seldom a date.
DATELINE = re.compile(
    r"(?:(?:发[布表](?:时间|日期|于)|\b(?:published|posted)(?: on)?)[:： ]*"
    r"|^(?=.{8,20} (?:--|[–—]) ))(?P<date>.{8,20})",
    re.IGNORECASE | re.MULTILINE,
)
OPENING = 1_000  # characters
LEAD_ELEMENTS = 150  # Further from the headline, a paragraph may be a reader's comment.
SHORTEST_LEAD = 40  # characters
LEAST_OF_NAME = 1 / 3
MOST_OF_NAME = 0.9
PLACES = 3  # A page may show its headline in a bar or a trail before its own place.
TEXTS_UNDER = 25
BYLINE_TEXT = 120  # characters. A longer text is the article's own, and its dates are those of its story.


def keep_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def list_names(page: BeautifulSoup) -> list[str]:
    names = [str(each.get("content", "")) for each in page.select(NAMES)]
    return list(filter(keep_letters, [*names, page.title.get_text() if page.title else ""]))


def find_declared_date(page: BeautifulSoup) -> datetime | None:
    """Return the day of publication that a page gives to programs."""
    tags = [
        each for each in page.select("meta[content]") if any(PUBLISHED.search(str(each.get(name))) for name in KEYS)
    ]
    data = " ".join(each.get_text() for each in page.select("script[type='application/ld+json']"))
    return _find_first([*(str(each["content"]) for each in tags), *PUBLISHED_IN_DATA.findall(data)])


def find_headlines(page: BeautifulSoup, names: list[str], article: str = "") -> list[PageElement]:
    """Return the elements that show the page's name, which often has the site's added to it.

    Of the name's parts, the one that the article begins with is its own. Failing that, the longest is.
    """
    wanted = list(map(keep_letters, names))
    opening = keep_letters(article[:OPENING])
    body = page.body or page
    elements: list[PageElement] = [*body.select("h1, h2, h3, :has(> br:only-child)"), *body.strings]
    texts = [keep_letters(each.get_text()) for each in elements]
    named = [text for text in texts for name in wanted if _is_much_of(text, name)]
    first = [keep_letters(each.get_text()) for each in body.select("h1", limit=1)]
    named += [text for text in first for name in wanted if _is_much_of(name, text)]
    headline = max(named, key=lambda text: (text in wanted, opening.startswith(text), len(text)), default=None)
    found = [element for element, text in zip(elements, texts, strict=True) if text == headline]
    return found or [*page.select("h1")[:1]]


def choose_title(headlines: list[PageElement], names: list[str]) -> str:
    """A name begins with the page's own part. A headline that is only a small later part may be the site's."""
    headline = headlines[0].get_text() if headlines else ""
    own = keep_letters(headline)
    holding = [name for name in map(keep_letters, names) if own in name]
    is_own = not holding or any(name.startswith(own) or len(own) >= MOST_OF_NAME * len(name) for name in holding)
    return headline if own and is_own else next(iter(names), "")


def choose_date(declared: datetime | None, shown: datetime | None) -> datetime | None:
    """A declared time may fall on another day than the page shows, in another zone."""
    is_next_day = declared and shown and abs((declared.date() - shown.date()).days) == 1
    return shown if is_next_day else declared or shown


def find_date(page: BeautifulSoup, headlines: list[PageElement]) -> datetime | None:
    """Return the date beside a headline, or the only one that is marked as the page's. Others are only mentions."""
    first = headlines[:PLACES]
    under = (text for headline in first for text in _read_short(headline, headline.next_elements, TEXTS_UNDER))
    above = (text for headline in first for text in _read_short(headline, headline.previous_elements, 1))
    marked = {str(each.get("datetime") or each.get_text()) for each in page.select(MARKED_DATE)}
    beside = sorted(
        (LONG_NUMBER.sub("", text) for text in chain(under, above)), key=lambda text: bool(UPDATE.search(text))
    )
    return _find_first(chain(beside, marked if len(marked) == 1 else ()))


def find_lead(headlines: list[PageElement], text: str) -> list[str]:
    """Return the paragraphs under a headline that its article's text lacks, as the extractor often misses them."""
    stored = keep_letters(text)
    near = islice(headlines[0].next_elements, LEAD_ELEMENTS) if headlines else ()
    under = [each for each in near if isinstance(each, Tag) and each.name in ("p", "h2")][:PLACES]
    prose = [" ".join(each.get_text().split()) for each in under if not each.find("a")]
    return [each for each in prose if len(each) >= SHORTEST_LEAD and keep_letters(each) not in stored]


def find_dateline(text: str) -> datetime | None:
    """Return a date that the opening of an article labels as its own, or begins a paragraph with."""
    return _find_first(match["date"] for match in DATELINE.finditer(text, 0, OPENING))


def _is_much_of(part: str, whole: str) -> bool:
    return len(part) >= LEAST_OF_NAME * len(whole) and part in whole


def _find_first(texts: Iterable[str]) -> datetime | None:
    return next(filter(None, map(dates.find_date, texts)), None)


def _read_short(headline: PageElement, elements: Iterator[PageElement], limit: int) -> Iterator[str]:
    texts = (each for each in elements if type(each) is NavigableString and each.strip() not in headline.get_text())
    for text in islice(texts, limit):
        if len(text.strip()) > BYLINE_TEXT:
            return
        yield f"{text.parent.get('datetime', '') if text.parent else ''} {text}"
