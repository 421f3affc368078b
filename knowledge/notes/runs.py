"""The HTML of a note's visible text. Each run says where it stands in the note, so that a selection can be quoted."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from operator import itemgetter

from django.utils.translation import gettext as _

from knowledge.notes.syntax import WIKILINK, Target, split_wikilink
from spaces.lib.spans import Span, merge_spans

URL = re.compile(r"https?://(?:[\w\-.~:/?#@!$&*+,;=%]|\([\w\-.%]*\))*(?:[\w/=#-]|\([\w\-.%]*\))", re.ASCII)
URL_OR_WIKILINK = re.compile(f"{URL.pattern}|{WIKILINK.pattern}", re.ASCII)


class Runs:
    """Writes runs of `text`, in order, with the cited spans marked. All that it is given is escaped here."""

    def __init__(self, text: str, cited: Iterable[Span], focus: Span | None, addresses: Mapping[Target, str]) -> None:
        self.text = text
        self.cited = merge_spans(cited)
        self.focus = focus
        self.addresses = addresses
        self.has_anchor = False

    def verbatim(self, start: int, end: int) -> str:
        """A span as it is written."""
        pieces = "".join(self.marked(escape(self.text[low:high]), low, high) for low, high in self.pieces(start, end))
        return f'<span data-at="{start}">{pieces}</span>' if start < end else ""

    def render_label(self, shown: str, start: int, end: int) -> str:
        """Text in the place of a span, such as a link's label. It is marked and quoted whole."""
        return f'<span data-at="{start}" data-end="{end}">{self.marked(escape(shown), start, end)}</span>'

    def linked(self, start: int, end: int, links: re.Pattern[str] = URL) -> str:
        """A span as it is written, but for the links in it."""
        parts = []
        for match in links.finditer(self.text, start, end):
            parts.append(self.verbatim(start, match.start()))
            if match[0].endswith("]]"):
                parts.append(self.wikilink(match[0], *match.span()))
            else:
                parts += [self.opening(match[0]), self.verbatim(*match.span()), "</a>"]
            start = match.end()
        return "".join([*parts, self.verbatim(start, end)])

    def wikilink(self, written: str, start: int, end: int) -> str:
        inside = written.lstrip("!")[2:-2]
        target, label = split_wikilink(inside)
        is_embed = written.startswith("!")
        if is_embed and re.fullmatch(r"\d+(?:x\d+)?", label):  # An image's size.
            label = inside.partition("|")[0].rstrip("\\")
        return f"{self.opening(target, is_embed=is_embed)}{self.render_label(label, start, end)}</a>"

    def opening(self, to: Target | str, *, is_embed: bool = False) -> str:
        """The tag that opens a link to a target in the vault, or to an address outside it."""
        kind = "embed" if is_embed else "link"
        if isinstance(to, str):
            return f'<a class="{kind}" href="{escape(to)}" target="_blank" rel="noreferrer">'
        if to in self.addresses:
            return f'<a class="{kind}" href="{escape(self.addresses[to])}">'
        return f'<a class="{kind} unresolved" title="{escape(_("Nothing in this space has this name."))}">'

    def pieces(self, start: int, end: int) -> Iterator[Span]:
        """A span, cut wherever a mark begins or ends."""
        edges = (
            edge for span in [*self.find_cited(start, end), self.focus or ()] for edge in span if start < edge < end
        )
        for edge in sorted({*edges, end}):
            yield start, edge
            start = edge

    def find_cited(self, start: int, end: int) -> list[Span]:
        first = bisect_right(self.cited, start, key=itemgetter(1))
        return self.cited[first : bisect_right(self.cited, end - 1, key=itemgetter(0))]

    def marked(self, html: str, start: int, end: int) -> str:
        if self.focus and start < self.focus[1] and self.focus[0] < end:
            anchor = "" if self.has_anchor else ' id="passage"'
            self.has_anchor = True
            return f'<mark class="passage"{anchor}>{html}</mark>'
        return f"<mark>{html}</mark>" if self.find_cited(start, end) else html
