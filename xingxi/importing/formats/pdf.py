import io
import logging
from collections.abc import Iterator

from django.utils.translation import gettext as _
from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

from knowledge.models.gaps import Gap, GapKind
from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.importing.formats.items import ImportItem, check_length, document, with_skips
from xingxi.importing.formats.pdf_fonts import MARK, decoded_text
from xingxi.importing.formats.radicals import without_radicals
from xingxi.importing.inputs.files import InputFile, library_errors

# It logs the flaws that it reads past, and raises for the others.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def parse(file: InputFile) -> Iterator[ImportItem]:
    texts = []
    sections = []
    length = 0
    unread: dict[GapKind, list[str]] = {}
    for number, text in enumerate(_read_pages(file.read()), 1):
        if not text or MARK in text:
            unread.setdefault(GapKind.FONT if text else GapKind.BLANK, []).append(str(number))
        if text:
            texts.append(f"{without_radicals(text)}\n\n")
            start = length
            length = length + len(texts[-1])
            sections.append({"start": start, "end": length, "page": number})
            check_length(length)
    if not texts:
        raise AppError(_("The PDF has no text, and is probably a scan. Run it through OCR first."))
    if all(text.strip() == MARK for text in texts):
        raise AppError(_("The PDF's fonts do not decode, so its text cannot be read. Run it through OCR first."))
    gaps = [Gap(kind, limits.shorten(", ".join(pages), 80)) for kind, pages in unread.items()]
    yield from with_skips(document(file, "".join(texts), sections=sections, gaps=gaps))


def _read_pages(data: bytes) -> Iterator[str]:
    with library_errors():
        try:
            yield from map(decoded_text, PdfReader(io.BytesIO(data)).pages)
        except FileNotDecryptedError as error:
            raise AppError(_("The PDF needs a password. Save a copy without one.")) from error
