"""Recognises the text in a picture, in Chinese and English, on this computer. It needs the `ocr` extra."""

import math
import os
from collections.abc import Iterator
from functools import cache
from statistics import median, mode
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xingxi.importing.formats.layout import Line, join_lines

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2_400  # pixels, of a page
# A long screenshot is read in strips, or it would be shrunk until its letters were lost.
STRIP_HEIGHT = 1.5  # widths
STRIP_OVERLAP = 100  # pixels
LEAST_CONFIDENCE = 0.5
LEAST_FILLED = 0.25  # of a line's box. A curved line, as near a book's spine, leaves most of its box empty.
BOXES_POLLED = 5
LINE_POINTS = 8
WORD_GAP = 0.7  # of a line's height


class Box(NamedTuple):
    text: str
    corners: NDArray[np.float32]  # clockwise, from the top left
    confidence: float

    @property
    def size(self) -> NDArray[np.float32]:
        return np.asarray(np.ptp(self.corners, axis=0))


def recognise(picture: "Image") -> str:
    boxes = list(_read_boxes(picture))
    if boxes and (angle := _find_angle(picture, boxes)):
        boxes = list(_read_boxes(picture.rotate(angle, expand=True)))
    legible = [box for box in boxes if box.text and box.confidence >= LEAST_CONFIDENCE]
    return join_lines(list(_join_words(_straighten(legible)))) if legible else ""


def _read_boxes(picture: "Image") -> Iterator[Box]:
    height = max(round(STRIP_HEIGHT * picture.width), LONGEST_SIDE)
    for top in range(0, picture.height, height):
        start = max(top - STRIP_OVERLAP, 0)
        end = min(top + height + STRIP_OVERLAP, picture.height)
        found = _load_engine()(picture.crop((0, start, picture.width, end)))
        for text, in_strip, confidence in zip(found.txts, found.boxes, found.scores, strict=True) if found.txts else ():
            corners = np.add(in_strip, (0, start), dtype=np.float32)
            if top <= corners[:, 1].mean() < top + height:
                yield Box(text.strip(), corners, confidence)


def _select_longest(boxes: list[Box]) -> list[Box]:
    return sorted(boxes, key=lambda box: box.size.max())[-BOXES_POLLED:]


def _find_angle(picture: "Image", boxes: list[Box]) -> int:
    """Return the turn to the left, in degrees, at which the longest lines are read most surely."""
    engine = _load_engine()
    longest = _select_longest(boxes)
    # The engine gives a tall box a quarter turn as it crops it.
    quarter = mode(90 if box.size[1] > box.size[0] else 0 for box in longest)
    crops = engine.crop_text_regions(np.asarray(picture), [box.corners for box in longest])
    flipped = engine.recognize_txt([np.rot90(crop, 2) for crop in crops])
    return quarter + (180 if sum(flipped.scores) > sum(box.confidence for box in longest) else 0)


def _straighten(boxes: list[Box]) -> list[Line]:
    """Return the boxes as they would lie had the page not been askew, at about the scale of a PDF's lines."""
    edges = (box.corners[1] - box.corners[0] for box in _select_longest(boxes))
    skew = median(np.arctan2(down, across) for across, down in edges)
    turn = np.array([[np.cos(skew), -np.sin(skew)], [np.sin(skew), np.cos(skew)]])
    scale = LINE_POINTS / median(math.dist(box.corners[0], box.corners[3]) for box in boxes)
    lines = []
    for box in boxes:
        corners = box.corners @ turn * scale
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        lines.append(Line(box.text, float(left), float(right), float(top), float(bottom)))
    return lines


def _join_words(lines: list[Line]) -> Iterator[Line]:
    """Yield the lines row by row. The engine finds widely spaced words apart, and those are joined."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda each: each.top + each.bottom):
        if rows and line.is_level_with(rows[-1][0]):
            rows[-1].append(line)
        else:
            rows.append([line])
    for row in rows:
        joined, *others = sorted(row, key=lambda each: each.left)
        for line in others:
            if joined.measure_distance(line) < WORD_GAP * line.height:
                joined = joined._replace(text=f"{joined.text} {line.text}", right=line.right)
            else:
                yield joined
                joined = line
        yield joined


@cache
def _load_engine() -> Any:
    """Its own check of each line's direction is off: it turns some upright lines over, and so garbles them."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    options = {"log_level": "critical", "max_side_len": 2 * LONGEST_SIDE, "use_cls": False, "text_score": 0}
    params = {f"Global.{name}": value for name, value in options.items()}
    return RapidOCR(params=params | {"Det.box_thresh": LEAST_FILLED})
