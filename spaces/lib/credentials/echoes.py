"""Masks a credential where other text repeats it with no label, as an answer may repeat its prompt's."""

import hashlib
import re
from collections.abc import Iterable
from urllib.parse import quote

from spaces.lib import credentials

__all__ = ["MOST", "Echoes", "mask_echoes"]

# With less than this, a value may be an ordinary word, such as "postgres".
TELLING = re.compile(r"(?=.*[^A-Za-z_-])[ -~]{6,200}")
WORD_START = re.compile(r"(?<![A-Za-z0-9])[!-~]")
MOST = 20  # credentials, since each length is one more pass over a text


class Echoes:
    """The credentials of one conversation so far. Each is kept as its length and hash, since a hook saves them."""

    def __init__(self, fingerprints: Iterable[str] = ()) -> None:
        self.fingerprints = list(fingerprints)

    def mask(self, turn: str) -> str:
        """Return the next turn without its own credentials, and without those of earlier turns."""
        return self.hide(credentials.mask(turn)[0] if self.note(turn) else turn)

    def note(self, text: str) -> bool:
        """Note a text's credentials, and return whether it has any."""
        spans = credentials.find_spans(text)
        values = [text[start:end] for start, end in spans if TELLING.fullmatch(text, start, end)]
        values += [quote(value, safe="") for value in values]  # as in an address
        self.fingerprints = list(dict.fromkeys([*self.fingerprints, *map(_fingerprint, values)]))[-MOST:]
        return bool(spans)

    def hide(self, text: str) -> str:
        lengths = {int(each.partition(":")[0]) for each in self.fingerprints}
        starts = [match.start() for match in WORD_START.finditer(text)] if lengths else []
        parts = (text[start : start + length] for start in starts for length in lengths)
        for echo in sorted({part for part in parts if _fingerprint(part) in self.fingerprints}, key=len, reverse=True):
            text = text.replace(echo, credentials.MASK)
        return text


def mask_echoes(text: str, *, of: str) -> str:
    echoes = Echoes()
    echoes.note(of)
    return echoes.hide(text)


def _fingerprint(value: str) -> str:
    return f"{len(value)}:{hashlib.sha256(value.encode(errors='replace')).hexdigest()[:16]}"
