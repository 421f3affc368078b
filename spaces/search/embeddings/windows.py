"""Cuts a text into windows that the model reads whole, by the model's own tokeniser."""

from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenizers import Tokenizer

OVERLAP = 1 / 8  # of the model's limit, so that a phrase at a cut is whole on one side of it


def split_windows(text: str, tokenizer: "Tokenizer") -> list[str]:
    """The fewest overlapping windows that cover a text. They are of equal length, so that none is a scrap."""
    assert tokenizer.truncation, "Each runtime sets its tokeniser's limit."
    room = tokenizer.truncation["max_length"] - tokenizer.num_special_tokens_to_add(False)
    starts = _token_starts(text, tokenizer)
    if len(starts) <= room:
        return [text]
    overlap = int(room * OVERLAP)
    count = ceil((len(starts) - overlap) / (room - overlap))
    firsts = [(len(starts) - overlap) * number // count for number in range(count + 1)]
    edges = [0, *starts[1:], len(text)]
    pieces = [text[edges[first] : edges[following + overlap]] for first, following in pairwise(firsts)]
    # A piece that starts inside a word may take more tokens than it did in place.
    return [window for piece in pieces for window in ([piece] if piece == text else split_windows(piece, tokenizer))]


def _token_starts(text: str, tokenizer: "Tokenizer") -> list[int]:
    """The offset of each token, those past the model's limit included."""
    head = tokenizer.encode(text, add_special_tokens=False)
    return sorted(
        start
        for part in (head, *head.overflowing)
        for (start, _end), is_text in zip(part.offsets, part.attention_mask, strict=True)
        if is_text
    )
