"""Marks the text that a PDF's fonts do not decode."""

import re
from collections import defaultdict

from pdfminer.layout import LTChar

MARK = "\ufffd"
UNDECODED = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd"
STRAY = re.compile(f"[{UNDECODED}]")
# A few private characters are bullets and icons. A font whose text is made of them hides words.
SUSPECT = re.compile(rf"[{UNDECODED}\ue000-\uf8ff]")
FEWEST_SUSPECTS = 4
SUSPECT_SHARE = 0.3
MARKS = re.compile(f"{MARK}(?>(?:\\s*+{MARK})*)")


def mark_undecoded(characters: list[LTChar]) -> None:
    """Mark all the text of a font that mostly fails, since what it does give is only chance."""
    by_font = defaultdict(list)
    for character in characters:
        by_font[character.fontname].append(character)
    for own in by_font.values():
        suspects = SUSPECT.findall(STRAY.sub(MARK, "".join(character.get_text() for character in own)))
        is_varied = MARK in suspects or len(set(suspects)) >= FEWEST_SUSPECTS
        for character in own if is_varied and len(suspects) >= SUSPECT_SHARE * len(own) else ():
            character._text = MARK


def merge_marks(text: str) -> str:
    return MARKS.sub(MARK, STRAY.sub(MARK, text))
