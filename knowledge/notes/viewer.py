"""A Markdown source as its page shows it: rendered a window at a time, with what is cited in it marked."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.safestring import SafeString

from knowledge.models import Source
from knowledge.notes.links import resolve_addresses
from knowledge.notes.properties import LONGEST, parse_properties
from knowledge.notes.rendering import Part
from knowledge.notes.runs import URL_OR_WIKILINK, Runs
from knowledge.notes.syntax import FRONT_MATTER, WIKILINK, split_wikilink
from spaces.lib.sentences import split
from spaces.lib.spans import Span
from spaces.text.viewer import Window

# Half the plain viewer's, since rendering costs more.
WINDOW = 30_000
EXCERPT = 1_200


@dataclass(frozen=True)
class NoteWindow(Window):
    # What it was rendered from, for quoting a selection. JSON, since HTML would change its line endings.
    written: str


def open_window(source: Source, focus: Span | None, offset: int) -> NoteWindow | None:
    """The window that holds `focus`, or else `offset`. None if the focus is on something that rendering hides."""
    text = source.body
    wanted = focus[0] if focus else offset
    windows = list(_split_windows(text, WINDOW))
    position = next((at for at, (_start, end) in enumerate(windows) if wanted < end), len(windows) - 1)
    start, end = windows[position]
    if focus and focus[1] > end and position + 1 < len(windows):
        end = windows[position + 1][1]
    html = _render(source, start, end, focus)
    if focus and '<mark class="passage"' not in html:
        return None
    previous = windows[position - 1][0] if position else None
    following = end if end < len(text) else None
    return NoteWindow(html, start, previous, following, json.dumps(text[start:end], ensure_ascii=False))


def open_excerpt(source: Source) -> Window:
    start, end = next(_split_windows(source.body, EXCERPT))
    return Window(_render(source, start, end, None), start, None, end if end < len(source.body) else None)


def _split_windows(text: str, size: int) -> Iterator[Span]:
    """Cut a note between blocks where that can be done, and never within its properties."""
    front = FRONT_MATTER.match(text, 0, LONGEST)
    spans = split(text, size, front.end() if front else 0)
    yield 0, next(spans)[1]
    yield from spans


def _render(source: Source, start: int, end: int, focus: Span | None) -> SafeString:
    text = source.body
    front = None if start else FRONT_MATTER.match(text, 0, LONGEST)
    part = Part(text, front.end() if front else start, end)
    in_front = (split_wikilink(link["inside"])[0] for link in WIKILINK.finditer(front[0] if front else ""))
    cited = source.record.current.cited_by.filter(end__gt=start, start__lt=end).values_list("start", "end")
    runs = Runs(text, cited, focus, resolve_addresses(source, {*in_front, *part.targets()}))
    return SafeString((_render_properties(runs, *front.span("yaml")) if front else "") + part.render(runs))


def _render_properties(runs: Runs, start: int, end: int) -> str:
    if (properties := parse_properties(runs.text, start, end)) is None:
        return f'<pre class="properties">{runs.linked(start, end, URL_OR_WIKILINK)}</pre>'
    rows = [
        f"<dt>{runs.verbatim(*each.name)}</dt>\n<dd>"
        + " ".join(f"<span>{runs.linked(*value, URL_OR_WIKILINK)}</span>" for value in each.values)
        + "</dd>\n"
        for each in properties
    ]
    return f'<dl class="properties">{"".join(rows)}</dl>' if rows else ""
