"""A page that was fetched from the web: its article, without the menus and advertisements around it."""

import logging
import re
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from django.utils.translation import gettext as _

from spaces.lib.errors import AppError
from xingxi.importing.formats import byline, html
from xingxi.importing.formats.byline import keep_letters
from xingxi.importing.formats.items import ImportItem, document, with_skips
from xingxi.importing.inputs.files import InputFile, library_errors

with warnings.catch_warnings(action="ignore"):  # Its downloader, which is not used, misses a package.
    import trafilatura
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)

# A browser reads on past these, and the extractor does not.
EARLY_END = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
MOSTLY = 0.8
# Times the length of what was extracted. An element that the page itself marks as its content may be longer.
WIDER = 1.25
WIDEST = 1.6
MARKED = ("article", "main")
NOT_ARTICLE = "footer, [id*=comment i], [class*=comment i], [id*=footer i], [class*=footer i]"
LINKED = 0.2  # of prose, at most
HEAD_ELEMENTS = 5  # such as a byline, a lead and a picture
FEW_LINKS = 0.1  # of the whole, as in a table of contents


def parse(file: InputFile) -> Iterator[ImportItem]:
    markup, gaps = html.decode(file)
    with library_errors():
        page = html.load(EARLY_END.sub("", markup))
        names = byline.list_names(page)
        declared = byline.find_declared_date(page)
        for element in page.select("noscript, script, title"):
            element.extract()
        text = html.convert(_find_article(page)).text
    if not text:
        raise AppError(_("The page has no text until its scripts run. Save it from your browser, and import that."))
    headlines = byline.find_headlines(page, names, text)
    title = byline.choose_title(headlines, names) or file.path
    at = byline.choose_date(declared, byline.find_date(page, headlines)) or byline.find_dateline(text)
    body = "\n\n".join([*byline.find_lead(headlines, text), text])
    yield from with_skips(document(file, body, title, gaps=gaps, at=at))


def _find_article(page: BeautifulSoup) -> str:
    """Return the markup around all that the extractor finds, since that drops headings, code and cells on its way."""
    extracted = trafilatura.extract(str(page), output_format="html", include_comments=False, favor_recall=True)
    found = BeautifulSoup(extracted or "", "lxml")
    lines = list(filter(None, map(keep_letters, found.strings)))
    links = {keep_letters(each.get_text()) for each in page.select("a")}
    length = sum(map(len, lines))
    if sum(len(line) for line in lines if line in links) >= MOSTLY * length:  # It has taken a menu for the article.
        return str(page)
    longest = max(lines, key=len)
    parts = (each for each in page.strings if keep_letters(each) in longest)
    inside = max(parts, key=lambda each: len(keep_letters(each)), default=None)
    around = [(each, keep_letters(each.get_text())) for each in inside.parents] if inside else []
    marked = [each for each, text in around if each.name in MARKED and MOSTLY * length <= len(text) <= WIDEST * length]
    whole = [each for each, text in around if len(text) <= WIDER * length and _measure_held(text, lines) == length]
    most = [each for each, text in around if _measure_held(text, lines) > length / 2]
    core = _widen(next(iter(marked[-1:] + whole + most), page))
    return _add_missing([*_find_head(core), core], found)


def _widen(core: Tag) -> Tag:
    """The extractor may find one section alone. What stands around that belongs to it, if it is prose and no menu."""
    own, linked = _measure_text(core)
    for parent in core.parents:
        total, links = _measure_text(parent)
        is_prose = links - linked <= max(LINKED * (total - own), FEW_LINKS * total)
        if core.name in MARKED or not is_prose or len(parent.select(NOT_ARTICLE)) > len(core.select(NOT_ARTICLE)):
            break
        core, own, linked = parent, total, links
    return core


def _find_head(core: Tag) -> list[Tag]:
    """Return the elements from a headline that stands just before an article down to it, but for menus."""
    before = [] if core.h1 else core.find_previous_siblings(limit=HEAD_ELEMENTS)
    place = next((number for number, each in enumerate(before) if each.name == "h1" or each.h1), -1)
    sizes = ((each, *_measure_text(each)) for each in reversed(before[: place + 1]))
    return [each for each, total, links in sizes if links <= LINKED * total]


def _measure_text(element: Tag) -> tuple[int, int]:
    """Return the length of an element's text, and of the part that is in links."""
    return len(element.get_text(strip=True)), sum(len(each.get_text(strip=True)) for each in element.select("a"))


def _measure_held(text: str, lines: list[str]) -> int:
    return sum(len(line) for line in lines if line in text)


def _add_missing(parts: list[Tag], found: BeautifulSoup) -> str:
    """Return some elements' markup, followed by the extracted paragraphs that stand elsewhere on the page."""
    text = keep_letters("".join(each.get_text() for each in parts))
    blocks = found.body.find_all(recursive=False) if found.body else []
    missing = (
        each for each in blocks if not any(keep_letters(line) in text for line in each.strings if keep_letters(line))
    )
    return "".join(map(str, [*parts, *missing]))
