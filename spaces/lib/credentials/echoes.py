"""Masks a credential where other text repeats it with no label, as an answer may repeat its prompt's."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import quote

from spaces.lib import credentials
from spaces.lib.credentials.repeats import WORD_START, select_telling
from spaces.lib.spans import Span, merge_spans, replace_spans

__all__ = ["Echoes", "fingerprint_credentials", "mask_echoes"]

# Hooks save these, so none holds the value. Its length and its spaces spare a search most of the hashing.
FINGERPRINT = re.compile(r"(?P<length>\d+):(?P<spaces>\d+):(?P<hash>\w+)")


class Echoes:
    """Some credentials, known by their fingerprints."""

    def __init__(self, fingerprints: Iterable[str] = ()) -> None:
        self._hashes: dict[tuple[int, int], set[str]] = defaultdict(set)
        self.add(fingerprints)

    def add(self, fingerprints: Iterable[str]) -> None:
        for each in filter(None, map(FINGERPRINT.fullmatch, fingerprints)):
            self._hashes[int(each["length"]), int(each["spaces"])].add(each["hash"])

    def mask(self, turn: str) -> str:
        """Return the next turn without its own credentials, and without those of earlier turns."""
        if spans := credentials.find_spans(turn):
            self.add(_fingerprint_spans(turn, spans))
        return self.hide(credentials.mask(turn)[0] if spans else turn)

    def find(self, text: str) -> list[Span]:
        """Return where a text repeats them, in order and apart."""
        starts = [match.start() for match in WORD_START.finditer(text)] if self._hashes else []
        return merge_spans(
            (start, start + length)
            for (length, spaces), hashes in self._hashes.items()
            for start in starts
            if text.count(" ", start, start + length) == spaces and _hash(text[start : start + length]) in hashes
        )

    def hide(self, text: str) -> str:
        return replace_spans(text, self.find(text), credentials.MASK)


def fingerprint_credentials(text: str) -> list[str]:
    return _fingerprint_spans(text, credentials.find_spans(text))


def mask_echoes(text: str, *, of: str) -> str:
    return Echoes(fingerprint_credentials(of)).hide(text)


def _fingerprint_spans(text: str, spans: list[Span]) -> list[str]:
    values = select_telling(text, spans)
    values += [quote(value, safe="") for value in values]  # as in an address
    return [f"{len(value)}:{value.count(' ')}:{_hash(value)}" for value in dict.fromkeys(values)]


def _hash(value: str) -> str:
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]
