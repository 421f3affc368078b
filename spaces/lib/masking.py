"""The one way out. Whatever text goes to a model or an agent passes `mask`."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from spaces.lib import credentials
from spaces.lib.private_text import find_private
from spaces.lib.spans import merge_spans

__all__ = ["MARKS", "PRIVATE_MARK", "Secret", "find_secrets", "mask", "mask_json"]

PRIVATE_MARK = "[private text removed]"
MARKS = (PRIVATE_MARK, credentials.MASK)
# Half of a result's strings are these, which need no scan.
_ID_OR_TIME = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.+-]{8,24}")


class Secret(NamedTuple):
    """A span that must not leave, and what stands in its place."""

    start: int
    end: int
    mark: str


def find_secrets(text: str) -> list[Secret]:
    """Return a text's credentials and private parts, in order and apart."""
    private = find_private(text)
    found = credentials.find_spans(text)
    if not (private or found):
        return []
    private_starts = {start for start, _end in private}
    return [
        Secret(start, end, PRIVATE_MARK if start in private_starts else credentials.MASK)
        for start, end in merge_spans([*private, *found])
    ]


def mask(text: str, secrets: Sequence[Secret] | None = None, offset: int = 0) -> str:
    """Return a text with its credentials and private parts replaced by marks.

    Mask before you cut, since half a secret is no longer known for one. For a passage that is cut already, give the
    `secrets` of the whole text, and the passage's `offset` in it.
    """
    pieces: list[str] = []
    position = 0
    for start, end, mark in find_secrets(text) if secrets is None else secrets:
        if start < offset + len(text) and offset < end:
            pieces += [text[position : max(start - offset, 0)], mark]
            position = end - offset
    if not pieces:
        return text
    # A mark can bring a label within reach of another value, by being shorter than what it replaced.
    return credentials.mask("".join([*pieces, text[position:]]))[0]


def mask_json(value: Any) -> Any:
    """Mask each string in a JSON value. Once it is encoded, escapes would hide the line ends that patterns go by."""
    if isinstance(value, dict):
        return {name: mask_json(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(member) for member in value]
    return mask(value) if isinstance(value, str) and not _ID_OR_TIME.fullmatch(value) else value
