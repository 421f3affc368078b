"""Masks a credential where a later turn of its conversation repeats it with no label."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from spaces.lib import credentials

# With less than this, a value may be an ordinary word, such as "postgres".
TELLING = re.compile(r"(?=.*[^A-Za-z_-])[!-~]{6,200}")
PRINTABLE = re.compile(r"[!-~]{6,}")
MOST = 20  # credentials of one conversation, since each length is one more pass over a turn


class Echoes:
    """The credentials of one conversation so far. Each is kept as its length and hash, since a hook saves them."""

    def __init__(self, fingerprints: Iterable[str] = ()) -> None:
        self.fingerprints = list(fingerprints)

    def mask(self, turn: str) -> str:
        """Return the next turn without its own credentials, and without those of earlier turns."""
        if spans := credentials.find_spans(turn):
            values = (turn[start:end] for start, end in spans if TELLING.fullmatch(turn, start, end))
            self.fingerprints = list(dict.fromkeys([*self.fingerprints, *map(_fingerprint, values)]))[-MOST:]
            turn = credentials.mask(turn)[0]
        for echo in sorted(set(self._find(turn)), key=len, reverse=True):
            turn = turn.replace(echo, credentials.MASK)
        return turn

    def _find(self, turn: str) -> Iterator[str]:
        known = set(self.fingerprints)
        lengths = {int(each.partition(":")[0]) for each in known}
        for run in set(PRINTABLE.findall(turn)) if known else ():
            parts = (run[start : start + length] for length in lengths for start in range(len(run) - length + 1))
            yield from (part for part in parts if _fingerprint(part) in known)


def _fingerprint(value: str) -> str:
    return f"{len(value)}:{hashlib.sha256(value.encode()).hexdigest()[:16]}"
