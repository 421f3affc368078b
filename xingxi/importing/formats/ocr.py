"""Recognises the text in a picture, in Chinese and English, on this computer. It needs the `ocr` extra."""

import os
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from spaces.lib import acting
from spaces.lib.shell import install_extra
from xingxi.importing.formats.layout import Line, join_lines

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2_400  # pixels, of a page
# A long screenshot is read in strips, or it would be shrunk until its letters were lost.
STRIP_HEIGHT = 1.5  # widths
STRIP_OVERLAP = 100  # pixels


@cache
def is_installed() -> bool:
    return all(map(find_spec, ["rapidocr", "onnxruntime", "pypdfium2"]))


def explain_absence() -> str:
    if acting.is_ordinary_member():
        return _("Scans and pictures need text recognition, which an administrator of this server can install.")
    message = _("Scans and pictures need text recognition. Install it with `%(command)s`, and restart Xingxi.")
    return message % {"command": install_extra("ocr")}


def recognise(picture: "Image") -> str:
    height = max(round(STRIP_HEIGHT * picture.width), LONGEST_SIDE)
    lines = []
    for top in range(0, picture.height, height):
        start = max(top - STRIP_OVERLAP, 0)
        found = _load_engine()(
            picture.crop((0, start, picture.width, min(top + height + STRIP_OVERLAP, picture.height)))
        )
        for text, corners in zip(found.txts, found.boxes, strict=True) if found.txts else ():
            (left, high), (right, low) = corners.min(axis=0), corners.max(axis=0)
            if text.strip() and top <= start + (high + low) / 2 < top + height:
                lines.append(Line(text.strip(), *map(float, (left, right, start + high, start + low))))
    return join_lines(lines)


@cache
def _load_engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.max_side_len": 2 * LONGEST_SIDE})
