"""A file of any other suffix that the owner named outright, such as .rst or source code."""

import codecs
from collections.abc import Iterator

from django.utils.translation import gettext as _

from knowledge.sources.documents import Document
from spaces.lib.errors import AppError
from xingxi.importing.formats.items import document
from xingxi.importing.inputs.files import InputFile

# These are text too, but what they say is buried in codes.
ENCODED = (".rtf", ".mht", ".mhtml", ".svg", ".ps", ".eps")
HEAD = 8_192  # bytes


def parse(file: InputFile) -> Iterator[Document]:
    with file.open() as stream:
        head = stream.read(HEAD)
    is_binary = b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_binary or file.suffix in ENCODED:
        raise AppError(_("This kind of file cannot be imported."))
    yield document(file, file.text().strip("\n"))
