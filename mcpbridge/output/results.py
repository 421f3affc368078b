"""Keeps a result within the size that clients accept, and always says where it was cut."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from spaces.lib import limits
from spaces.lib.masking import mask
from spaces.lib.pagination import M, Page
from spaces.models import Version
from spaces.text.outgoing import read_secrets

Result = dict[str, Any]

# Left for the keys that are added around a list or a window.
ROOM = limits.RESULT_BYTES - 1_000


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def count_bytes(value: Any) -> int:
    return len(as_json(value).encode())


def take_fitting(items: Sequence[Any], room: int = ROOM) -> list[Any]:
    """As many items from the front as fit in `room` bytes of JSON."""
    for count, item in enumerate(items):
        room -= count_bytes(item) + 1
        if room < 0:
            return list(items[:count])
    return list(items)


def cut(text: str, room: int) -> str:
    """The start of the text, in at most `room` bytes of JSON."""
    text = text[:room]
    while (size := count_bytes(text)) > room:
        text = text[: len(text) * room // size]
    return text


def cut_excerpt(name: str, text: str, room: int) -> Result:
    """Return the start of a text, masked, and whether there is more."""
    whole = mask(text)
    shown = cut(whole, room)
    return {name: shown, "truncated": len(shown) < len(whole)}


class Window(NamedTuple):
    text: str  # masked
    end: int  # in the stored text
    next_offset: int | None  # None at the text's end


def cut_window(version: Version, offset: int, room: int) -> Window:
    """Return a stored text from `offset` on, in at most `room` bytes of JSON."""
    secrets = read_secrets(version)
    stored = version.body[offset : offset + room]
    while (size := count_bytes(shown := mask(stored, secrets, offset))) > room:
        stored = stored[: len(stored) * room // size]
    end = offset + len(stored)
    return Window(shown, end, end if end < len(version.body) else None)


def format_listing(name: str, items: Sequence[Result], offset: int = 0, **beside: Any) -> Result:
    shown = take_fitting(items[offset:], ROOM - count_bytes(beside))
    end = offset + len(shown)
    return {name: shown, **beside, **({"truncated": True, "nextOffset": end} if end < len(items) else {})}


def format_page(name: str, page: Page[M], shape: Callable[[M], Result]) -> Result:
    shown = take_fitting([shape(row) for row in page])
    return {name: shown, "nextBefore": page.first(len(shown)).next_before}
