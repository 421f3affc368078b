"""Reads the lines of a PDF's pages, with their places, in the order in which they are drawn."""

import io
import logging
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from django.utils.translation import gettext as _
from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LAParams, LTChar, LTFigure, LTImage, LTItem, LTPage, LTTextLine
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdffont import PDFFont
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager, PDFTextState
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream
from pdfminer.utils import Matrix

from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.importing.formats.layout import Line
from xingxi.importing.formats.pdf.annotations import add_annotations, list_strikes
from xingxi.importing.formats.pdf.cells import mark_cells
from xingxi.importing.formats.pdf.fonts import MARK, mark_undecoded
from xingxi.importing.formats.pdf.lines import list_rules, read_line
from xingxi.importing.inputs.files import RefusedError, library_errors

# It logs the flaws that it reads past, and raises for the others.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL)

ACROSS = LAParams(word_margin=0.15)
ANY_WAY = LAParams(word_margin=0.15, detect_vertical=True)
INVISIBLE = 3  # a mode of rendering text
PICTURE_SHARE = 0.3  # of a page that is a scan


@dataclass
class Page:
    lines: list[Line]
    height: float
    is_picture: bool


class _Device(PDFPageAggregator):
    is_scanned = False  # Whether the page has invisible text, such as a scanner lays over its picture.

    def begin_page(self, page: PDFPage, ctm: Matrix) -> None:
        self.is_scanned = False
        super().begin_page(page, ctm)

    def render_string(self, textstate: PDFTextState, *args: Any, **kwargs: Any) -> None:
        self.is_scanned |= textstate.render == INVISIBLE
        super().render_string(textstate, *args, **kwargs)

    def handle_undefined_char(self, font: PDFFont, cid: int) -> str:
        return MARK


class _Document(PDFDocument):
    def getobj(self, objid: int) -> Any:
        """Refuse a stream that unpacks to too much, since the library would unpack it whole. Pictures never are."""
        found = super().getobj(objid)
        if isinstance(found, PDFStream) and found.rawdata and "Width" not in found:
            with suppress(zlib.error):
                if (
                    len(zlib.decompressobj().decompress(found.rawdata, limits.PDF_STREAM_BYTES))
                    == limits.PDF_STREAM_BYTES
                ):
                    raise RefusedError(_("A page of the PDF unpacks to over the limit of 30 MB."))
        return found


def read_pages(data: bytes) -> list[Page]:
    device = _Device(resources := PDFResourceManager())
    interpreter = PDFPageInterpreter(resources, device)
    pages: list[Page] = []
    with library_errors():
        try:
            document = _Document(PDFParser(io.BytesIO(data)))
        except PDFEncryptionError as error:
            raise AppError(_("The PDF needs a password. Save a copy without one.")) from error
        listed = list(islice(PDFPage.create_pages(document), limits.PDF_PAGES + 1))
        if len(listed) > limits.PDF_PAGES:
            raise RefusedError(_("The PDF is over the limit of 5,000 pages. Split the file."))
        for page in listed:
            interpreter.process_page(page)
            pages.append(_build_page(device.get_result(), page, is_typeset=not device.is_scanned))
    return pages


def _build_page(drawn: LTPage, page: PDFPage, *, is_typeset: bool) -> Page:
    items = list(_flatten(drawn))
    characters = [item for item in items if isinstance(item, LTChar)]
    mark_undecoded(characters)
    rules = list_rules(items, list_strikes(page))
    grouped = _group_lines(drawn, characters)
    lines = [each for line in grouped for each in read_line(line, rules, drawn.height, is_typeset=is_typeset)]
    add_annotations(lines, page)
    pictured = sum(item.width * item.height for item in items if isinstance(item, LTImage))
    is_picture = pictured > PICTURE_SHARE * drawn.width * drawn.height
    return Page(mark_cells(lines, rules, drawn.height), drawn.height, is_picture)


def _group_lines(drawn: LTPage, characters: list[LTChar]) -> Iterator[LTTextLine]:
    """Text is taken to run down the page only if it makes no lines across it: letters above each other are common."""
    for _is_upright, group in groupby(characters, lambda character: character.upright):
        own = list(group)
        across = list(drawn.group_objects(ACROSS, own))
        yield from across if len(across) < len(own) / 2 else drawn.group_objects(ANY_WAY, own)


def _flatten(items: Iterable[LTItem]) -> Iterator[LTItem]:
    for item in items:
        yield from _flatten(item) if isinstance(item, LTFigure) else [item]
