"""A PDF page's text, less what its fonts do not decode. pypdf gives such text as glyph numbers or names."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from pypdf import PageObject

MARK = "\ufffd"
UNDECODED = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd"
STRAY = re.compile(f"[{UNDECODED}]")
# A few private characters are bullets and icons. A font whose text is made of them hides words.
SUSPECT = re.compile(rf"[{UNDECODED}\ue000-\uf8ff]")
FEWEST_SUSPECTS = 4
SUSPECT_SHARE = 0.3
GLYPH_NAME = re.compile(r"/[A-Za-z]{0,8}[0-9A-Fa-f]{1,5}")
MARKS = re.compile(f"{MARK}(?>(?:\\s*+{MARK})*)")
WORDS = re.compile(r"[^ \n]+")
# pypdf may put a space or a line break between the pieces that it reports.
SEPARATOR = 2


class Piece(NamedTuple):
    start: int
    end: int


def decoded_text(page: PageObject) -> str:
    """The text, with a mark for each stretch that does not decode."""
    shown: list[tuple[str, Any]] = []
    text = page.extract_text(visitor_text=lambda piece, _cm, _tm, font, _size: shown.append((piece, font)))
    fonts = {id(font): font for _piece, font in shown if font}
    characters = list(text)
    for key, pieces in _pieces_by_font(text, shown).items():
        if key in fonts and not _decodes(fonts[key], "".join(text[start:end] for start, end in pieces)):
            for start, end in pieces:
                characters[start:end] = WORDS.sub(lambda word: MARK * len(word[0]), text[start:end])
    return MARKS.sub(MARK, STRAY.sub(MARK, "".join(characters))).strip()


def _pieces_by_font(text: str, shown: list[tuple[str, Any]]) -> dict[int, list[Piece]]:
    pieces = defaultdict(list)
    end = 0
    for piece, font in shown:
        if (start := text.find(piece, end, end + len(piece) + SEPARATOR)) >= 0:
            end = start + len(piece)
            pieces[id(font)].append(Piece(start, end))
    return pieces


def _decodes(font: Any, text: str) -> bool:
    encoding = font["/Encoding"] if "/Encoding" in font else None  # noqa: SIM401 (`get` does not follow a reference)
    if encoding in ("/Identity-H", "/Identity-V") and "/ToUnicode" not in font:
        return False
    differences = encoding["/Differences"] if isinstance(encoding, dict) and "/Differences" in encoding else []
    names = {name for name in differences if isinstance(name, str)}
    text = GLYPH_NAME.sub(lambda name: MARK * len(name[0]) if name[0] in names else name[0], text)
    suspects = SUSPECT.findall(text)
    is_varied = MARK in suspects or len(set(suspects)) >= FEWEST_SUSPECTS
    return not is_varied or len(suspects) < SUSPECT_SHARE * len(text)
