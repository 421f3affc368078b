"""The passage viewer: a part of a long text, with what is cited in it marked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.safestring import SafeString

from spaces.lib.forms import Form, OffsetField
from spaces.lib.markup import mark
from spaces.lib.spans import Span
from spaces.models import Version

WINDOW = 60_000


class WindowForm(Form):
    offset = OffsetField()


@dataclass(frozen=True)
class Window:
    html: SafeString
    start: int
    previous: int | None
    next: int | None


def open_window(version: Version, focus: Span | None, parameters: Mapping[str, Any]) -> Window:
    offset = focus[0] // WINDOW * WINDOW if focus else WindowForm(parameters).values()["offset"]
    start = min(offset, len(version.body))
    end = max(start + WINDOW, min(focus[1], start + 2 * WINDOW) if focus else 0)
    cited = version.cited_by.filter(end__gt=start, start__lt=end).values_list("start", "end")
    html = mark(
        version.body[start:end],
        [(low - start, high - start) for low, high in cited],
        (focus[0] - start, focus[1] - start) if focus else None,
    )
    return Window(html, start, max(start - WINDOW, 0) if start else None, end if end < len(version.body) else None)
