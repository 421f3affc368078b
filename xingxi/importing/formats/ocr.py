"""Recognises the text in a picture, in Chinese and English, on this computer. It needs the `ocr` extra."""

import os
from functools import cache
from importlib.util import find_spec
from statistics import mode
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
LINES_POLLED = 9


@cache
def is_installed() -> bool:
    return all(map(find_spec, ["rapidocr", "onnxruntime", "pypdfium2"]))


def explain_absence() -> str:
    if acting.is_ordinary_member():
        return _("Scans and pictures need text recognition, which an administrator of this server can install.")
    message = _("Scans and pictures need text recognition. Install it with `%(command)s`, and restart Xingxi.")
    return message % {"command": install_extra("ocr")}


def recognise(picture: "Image") -> str:
    """Return a picture's text. The engine reads a line any way up, but gives the lines from the picture's top."""
    lines = _read_lines(picture)
    if angle := _find_angle(picture, lines):
        lines = _read_lines(picture.rotate(angle, expand=True))
    return join_lines(lines)


def _read_lines(picture: "Image") -> list[Line]:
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
    return lines


def _find_angle(picture: "Image", lines: list[Line]) -> int:
    """Return the turn to the left, in degrees, that sets most of the longest lines upright."""
    import numpy as np

    longest = sorted(lines, key=lambda line: len(line.text))[-LINES_POLLED:]
    if not longest:
        return 0
    crops = [picture.crop((line.left, line.top, line.right, line.bottom)) for line in longest]
    angles = [90 if crop.height > crop.width else 0 for crop in crops]
    level = [np.asarray(crop.rotate(angle, expand=True)) for crop, angle in zip(crops, angles, strict=True)]
    _turned, seen = _load_engine().cls_and_rotate(level)
    return mode(angle + int(flip) for angle, (flip, _confidence) in zip(angles, seen.cls_res, strict=True))


@cache
def _load_engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.max_side_len": 2 * LONGEST_SIDE})
