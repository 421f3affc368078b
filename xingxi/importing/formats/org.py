"""Org files, with their headings as Markdown has them."""

import re
from collections.abc import Iterator

from knowledge.sources.documents import Document
from xingxi.importing.formats import dates
from xingxi.importing.formats.items import document
from xingxi.importing.inputs.files import InputFile

TITLE = re.compile(r"^#\+title:(.*)", re.IGNORECASE | re.MULTILINE)
HEADING = re.compile(r"^\*+(?= )", re.MULTILINE)
# A comment of Org's would read as a heading, and so would one in a block of code.
COMMENT = re.compile(r"^(?=#+ )", re.MULTILINE)


def parse(file: InputFile) -> Iterator[Document]:
    text = file.text().strip("\n")
    title = TITLE.search(text)
    body = HEADING.sub(lambda stars: "#" * min(len(stars[0]), 6), COMMENT.sub(" ", text))
    yield document(file, body, title and title[1], at=dates.find_in_fields(text))
