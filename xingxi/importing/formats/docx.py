"""Word documents: the headers, the body, its notes and comments, and the footers."""

import re
from collections.abc import Iterator

from knowledge.models.gaps import Gap
from xingxi.importing.formats.items import ImportItem, document, with_skips
from xingxi.importing.formats.word.package import Package
from xingxi.importing.formats.word.text import NOTE_PREFIXES, TextReader
from xingxi.importing.inputs.files import InputFile

PAGE_NUMBER = re.compile(r"(?>(?:[\W\d第页頁共]|page|of)*)", re.IGNORECASE)
# What tells a date or a telephone number from a page's number.
LONG_NUMBER = re.compile(r"\d{4}|(?:\d+\D+){2}\d")


def parse(file: InputFile) -> Iterator[ImportItem]:
    reader = TextReader(Package(file))
    reader.read("styles")
    for path in reader.package.parts("numbering"):
        reader.package.parse(path, reader.numbering)
    body = reader.read("officeDocument")
    for kind in NOTE_PREFIXES:
        reader.read(f"{kind}s")
    blocks = [*_margin(reader, "header"), *body, *reader.notes, *_margin(reader, "footer")]
    text = "\n\n".join(block for block in blocks if block.strip())
    yield from with_skips(document(file, text, gaps=[Gap(kind) for kind in sorted(reader.gaps)]))


def _margin(reader: TextReader, kind: str) -> list[str]:
    """The headers or footers. Each section repeats them, and a page's number says nothing without its page."""
    blocks = dict.fromkeys(reader.read(kind))
    return [block for block in blocks if not PAGE_NUMBER.fullmatch(block) or LONG_NUMBER.search(block)]
