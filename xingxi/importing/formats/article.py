"""A page that was fetched from the web: its article, without the menus and advertisements around it."""

import logging
import re
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup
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


def parse(file: InputFile) -> Iterator[ImportItem]:
    markup, gaps = html.decode(file)
    with library_errors():
        page = BeautifulSoup(EARLY_END.sub("", markup), "lxml")
        names = byline.list_names(page)
        declared = byline.find_declared_date(page)
        for element in page.select("noscript, script, title"):
            element.extract()
        text = html.convert(_find_article(page)).text
    if not text:
        raise AppError(_("The page has no text until its scripts run. Save it from your browser, and import that."))
    headlines = byline.find_headlines(page, names)
    title = headlines[0].get_text() if headlines else next(iter(names), file.path)
    at = declared or byline.find_date(headlines) or byline.find_dateline(text)
    body = "\n\n".join([*byline.find_lead(headlines, text), text])
    yield from with_skips(document(file, body, title, gaps=gaps, at=at))


def _find_article(page: BeautifulSoup) -> str:
    """Return the markup around all that the extractor finds, since that drops headings, code and cells on its way."""
    found = trafilatura.extract(str(page), output_format="html", include_comments=False, favor_recall=True) or ""
    lines = list(filter(None, map(keep_letters, BeautifulSoup(found, "lxml").strings)))
    links = {keep_letters(each.get_text()) for each in page.select("a")}
    length = sum(map(len, lines))
    if sum(len(line) for line in lines if line in links) >= MOSTLY * length:  # It has taken a menu for the article.
        return str(page)
    longest = max(lines, key=len)
    parts = (each for each in page.strings if keep_letters(each) in longest)
    inside = max(parts, key=lambda each: len(keep_letters(each)), default=None)
    around = [(each, keep_letters(each.get_text())) for each in inside.parents] if inside else []
    marked = [each for each, text in around if each.name in MARKED and MOSTLY * length <= len(text) <= WIDEST * length]
    holding = [each for each, text in around if len(text) <= WIDER * length and _has_in_order(text, lines)]
    return str(next(iter(marked[-1:] + holding), found))


def _has_in_order(text: str, lines: list[str]) -> bool:
    position = 0
    for line in lines:
        position = text.find(line, position)
        if position < 0:
            return False
    return True
