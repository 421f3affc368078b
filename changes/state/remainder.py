"""What still holds of a memory or a summary item, once changes have replaced parts of it.

It leaves recall whole, so the rest goes with the latest of those changes. The rest is never stored: it follows
each change that is confirmed or lifted, and goes when the memory is deleted.
"""

import re

from spaces.lib.clauses import find_remainder, has_same_words, split_clauses
from spaces.lib.masking import find_secrets
from spaces.lib.spans import Span

GAP = " … "
HAN = re.compile("[一-鿿]")
NEXT_WORD = re.compile(r" ?\w")


def find_rest(text: str, taken: list[Span], statement: str) -> list[Span]:
    """Return the parts of a text outside some spans that a statement does not repeat. A cut must not bare a secret."""
    said = [statement[start:end] for start, end in split_clauses(statement)]
    repeated = [span for span in split_clauses(text) if any(has_same_words(text[slice(*span)], each) for each in said)]
    secrets = [(each.start, each.end) for each in find_secrets(text)]
    return find_remainder(text, [*taken, *repeated, *secrets])


def write_rest(text: str, spans: list[Span]) -> str:
    """Return some parts of a text, with a gap between them, and after one that stops in the middle of a clause."""
    rest = GAP.join(text[start:end] for start, end in spans)
    is_unfinished = rest[-1:].isalnum() and NEXT_WORD.match(text, spans[-1][1])
    return f"{rest}{GAP}".rstrip() if is_unfinished else rest


def join_rest(statement: str, parts: list[str]) -> str:
    if not (rest := "; ".join(part.rstrip(".。;；") for part in parts if part)):
        return statement
    label = "（其余照旧：{}）" if HAN.search(statement) else "(Otherwise as before: {})"
    return f"{statement}\n{label.format(rest)}"
