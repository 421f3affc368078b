"""Pictures of text. Each frame of a TIFF is a page."""

import io
import warnings
from collections.abc import Iterator

from django.utils.translation import gettext as _

from knowledge.models.gaps import GapKind
from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.lib.outline import without_headings
from xingxi.importing.formats import ocr, recognition
from xingxi.importing.formats.items import ImportItem, Piece, join_pieces
from xingxi.importing.inputs.files import DamagedFileError, InputFile, RefusedError, library_errors

# Pillow warns of a picture that is past our own limit too, and is refused.
warnings.filterwarnings("ignore", "Image size .* decompression bomb")


def parse(file: InputFile) -> Iterator[ImportItem]:
    if not ocr.is_installed():
        raise AppError(ocr.explain_absence())
    data = file.read()
    try:
        texts = list(map(without_headings, _read_frames(data)))
    except OSError as error:  # Pillow's, for a damaged picture.
        raise DamagedFileError(error) from error
    if not any(texts):
        raise AppError(_("No text was found in the picture."))
    is_paged = len(texts) > 1
    pieces = (Piece(text, number * is_paged, [GapKind.RECOGNISED]) for number, text in enumerate(texts, 1))
    yield from join_pieces(file, pieces)


def _read_frames(data: bytes) -> Iterator[str]:
    from PIL import Image, ImageOps, ImageSequence

    with library_errors(), Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF"]) as image:
        for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            if frame.width * frame.height > limits.PIXELS:
                raise RefusedError(_("The picture is over the limit of 80 megapixels."))
            upright = ImageOps.exif_transpose(frame).convert("RGBA")
            on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
            yield recognition.recognise(on_white.convert("RGB"))
