"""Masks a credential where other text repeats it with no label, as an answer may repeat its prompt's."""

import hashlib
from collections.abc import Iterable
from urllib.parse import quote

from spaces.lib import credentials
from spaces.lib.credentials.repeats import WORD_START, select_telling
from spaces.lib.spans import Span

__all__ = ["MOST", "Echoes", "fingerprint_credentials", "mask_echoes"]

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
        values = select_telling(text, spans)
        values += [quote(value, safe="") for value in values]  # as in an address
        self.fingerprints = list(dict.fromkeys([*self.fingerprints, *map(_fingerprint, values)]))[-MOST:]
        return bool(spans)

    def find(self, text: str) -> list[Span]:
        """Return where a text repeats them. The spans may overlap."""
        known = set(self.fingerprints)
        lengths = {int(each.partition(":")[0]) for each in known}
        starts = [match.start() for match in WORD_START.finditer(text)] if lengths else []
        spans = ((start, start + length) for start in starts for length in lengths if start + length <= len(text))
        return [span for span in spans if _fingerprint(text[slice(*span)]) in known]

    def hide(self, text: str) -> str:
        for echo in sorted({text[slice(*span)] for span in self.find(text)}, key=len, reverse=True):
            text = text.replace(echo, credentials.MASK)
        return text


def fingerprint_credentials(text: str) -> list[str]:
    echoes = Echoes()
    echoes.note(text)
    return echoes.fingerprints


def mask_echoes(text: str, *, of: str) -> str:
    return Echoes(fingerprint_credentials(of)).hide(text)


def _fingerprint(value: str) -> str:
    return f"{len(value)}:{hashlib.sha256(value.encode(errors='replace')).hexdigest()[:16]}"
