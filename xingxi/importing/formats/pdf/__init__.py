"""PDF files: each page in reading order, and then once what runs along their tops and feet."""

import re
from collections.abc import Iterator
from contextlib import closing
from unicodedata import normalize

from django.utils.translation import gettext as _

from knowledge.models.gaps import GapKind
from spaces.lib.errors import AppError
from spaces.lib.outline import without_headings
from xingxi.importing.formats import ocr, recognition
from xingxi.importing.formats.items import ImportItem, Piece, join_pieces
from xingxi.importing.formats.layout import join_lines
from xingxi.importing.formats.pdf.fonts import MARK, merge_marks
from xingxi.importing.formats.pdf.margins import take_running_lines
from xingxi.importing.formats.pdf.pages import Page, read_pages
from xingxi.importing.formats.pdf.radicals import without_radicals
from xingxi.importing.inputs.files import InputFile, library_errors

# A scanner may stamp its name or a number on a page, as text.
LONGEST_STAMP = 100
LIGATURE = re.compile("[\ufb00-\ufb06]")


def parse(file: InputFile) -> Iterator[ImportItem]:
    data = file.read()
    pages = read_pages(data)
    running = take_running_lines(pages)
    pieces = [_build_piece(data, page, number) for number, page in enumerate(pages, 1)]
    if {piece.text for piece in pieces} - {""} == {MARK}:
        cause = _("The PDF's fonts do not decode, so its text cannot be read.")
        raise AppError(cause if ocr.is_installed() else f"{cause} {ocr.explain_absence()}")
    pieces.append(Piece(_clean("\n".join(running))))
    yield from join_pieces(file, (each._replace(text=without_headings(each.text)) for each in pieces))


def _build_piece(data: bytes, page: Page, number: int) -> Piece:
    text = _clean(join_lines(page.lines))
    is_scan = page.is_picture and len(text) < LONGEST_STAMP
    if (is_scan or text in ("", MARK)) and ocr.is_installed():
        recognised = _recognise(data, number)
        if len(recognised) > len(text) * 1.2:
            return Piece(recognised, number, [GapKind.RECOGNISED])
    elif is_scan:
        return Piece(text, number, [GapKind.SCAN])
    return Piece(text, number, [GapKind.FONT] if MARK in text else [] if text else [GapKind.BLANK])


def _clean(text: str) -> str:
    return LIGATURE.sub(lambda letters: normalize("NFKC", letters[0]), without_radicals(merge_marks(text)))


def _recognise(data: bytes, number: int) -> str:
    import pypdfium2

    with library_errors(), closing(pypdfium2.PdfDocument(data)) as pdf:
        page = pdf[number - 1]
        picture = page.render(scale=min(recognition.LONGEST_SIDE / max(page.get_size()), 3)).to_pil().convert("RGB")
    lightest, darkest = picture.convert("L").getextrema()
    return recognition.recognise(picture) if lightest != darkest else ""
