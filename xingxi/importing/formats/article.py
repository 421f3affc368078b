"""A page that was fetched from the web: its article, without the menus and advertisements around it."""

from collections.abc import Iterator

import trafilatura

from xingxi.importing.formats import dates, html
from xingxi.importing.formats.items import ImportItem, document, with_skips
from xingxi.importing.inputs.files import InputFile, library_errors


def parse(file: InputFile) -> Iterator[ImportItem]:
    markup, gaps = html.decode(file)
    with library_errors():
        # An extensive search takes any year on the page, such as a copyright's, for its date.
        details = trafilatura.extract_metadata(markup, extensive=False)
        article = trafilatura.extract(markup, output_format="markdown", include_comments=False, favor_recall=True)
    text = article or html.convert(markup).text
    yield from with_skips(
        document(file, text, details.title or file.path, gaps=gaps, at=dates.find_date(details.date or ""))
    )
