"""A page that was fetched from the web: its article, without the menus and advertisements around it."""

import logging
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup
from django.utils.translation import gettext as _

from spaces.lib.errors import AppError
from xingxi.importing.formats import dates, html
from xingxi.importing.formats.items import ImportItem, document, with_skips
from xingxi.importing.inputs.files import InputFile, library_errors

with warnings.catch_warnings(action="ignore"):  # Its downloader, which is not used, misses a package.
    import trafilatura
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)

# An element that the page itself marks is taken whole, if its length is within these shares of what was extracted.
ALIKE = (0.8, 1.6)


def parse(file: InputFile) -> Iterator[ImportItem]:
    markup, gaps = html.decode(file)
    with library_errors():
        page = BeautifulSoup(markup, "lxml")
        # An extensive search takes any year on the page, such as a copyright's, for its date.
        details = trafilatura.extract_metadata(str(page), extensive=False)
        for element in page.select("noscript"):
            element.extract()
        found = trafilatura.extract(str(page), output_format="html", include_comments=False, favor_recall=True)
    text = html.convert(found or str(page)).text
    for element in [*page.select("article")[:1], *page.select("main")[:1]]:
        if ALIKE[0] * len(text) <= len(marked := html.convert(str(element)).text) <= ALIKE[1] * len(text):
            text = marked
            break
    if not text:
        raise AppError(_("The page has no text until its scripts run. Save it from your browser, and import that."))
    at = dates.find_date(details.date or "")
    yield from with_skips(document(file, text, details.title or file.path, gaps=gaps, at=at))
