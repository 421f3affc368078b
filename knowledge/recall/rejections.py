"""Finds the user's words of which a proposal was made and then turned down: rejected, archived or lifted."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from spaces.db.lists import any_of
from spaces.lib.limits import shorten
from spaces.lib.sentences import outside, sentences
from spaces.lib.spans import Span, merged
from spaces.models import Citation, Record, Space, Status
from spaces.quotes import with_originals
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.text.outgoing import mask_passage

__all__ = ["Rejections"]

WARNING = "The user rejected a proposal made of “{words}”. Do not take those words as a rule or a fact."
WORDS_SHOWN = 80


class _Quote(NamedTuple):
    version_id: int
    start: int
    end: int
    text: str
    repository: str  # where it was said


class Rejections:
    """A space's rejected quotes. A sentence that repeats one counts too, since it is never suggested again."""

    def __init__(self, space: Space) -> None:
        self.space = space

    def warn(self, hit: Hit) -> str:
        """Return what an agent must be told with a hit, or "" if none of it was rejected."""
        if hit.record.kind != Record.Kind.MESSAGE or not self._quotes:
            return ""
        version = hit.record.current
        stored = replace(hit, text=version.body[hit.start : hit.end])  # The hit's own may be masked.
        spans = self._find_spans(stored)
        words = [mask_passage(version, hit.start + start, stored.text[start:end]) for start, end in spans]
        return WARNING.format(words="”, “".join(shorten(each, WORDS_SHOWN) for each in words)) if words else ""

    def cut_from(self, hit: Hit) -> Hit | None:
        """Return a hit's best part outside what was rejected, or None if it matched only there."""
        if not (spans := self._find_spans(hit)):
            return hit
        parts = [hit.within(start, end, analyse(hit.text[start:end])) for start, end in outside(hit.text, spans)]
        matching = [part for part in parts if part.held or not hit.held]
        return max(matching, key=lambda part: (len(part.held), len(part.text)), default=None)

    def is_in_title(self, title: str) -> bool:
        """Whether a conversation is named after rejected words, or their start."""
        parts = [_normalise(title[start:end]) for start, end in sentences(title)]
        cut_part = parts[-1] if title.endswith("…") else ""
        return any(
            wording in "".join(parts) or (cut_part and wording.startswith(cut_part))
            for wording, _repository in self._wordings
        )

    def _find_spans(self, hit: Hit) -> list[Span]:
        """The rejected spans of a hit that is not masked yet, by offsets in its text."""
        thread = hit.record.thread
        if hit.record.kind != Record.Kind.MESSAGE or not thread or not self._quotes:
            return []
        quoted = [
            (max(quote.start - hit.start, 0), quote.end - hit.start)
            for quote in self._quotes
            if quote.version_id == hit.record.current_id and quote.start < hit.end and hit.start < quote.end
        ]
        repeated = [
            (start, end)
            for start, end in sentences(hit.text)
            if (_normalise(hit.text[start:end]), thread.repository) in self._wordings
        ]
        return merged([*quoted, *repeated])

    @cached_property
    def _quotes(self) -> list[_Quote]:
        # A merged memory is archived too, but lives on in the one that was kept.
        memories = self.space.memories.filter(status=Status.ARCHIVED, merged_into=None).values_list("pk", flat=True)
        changes = self.space.changes.filter(status=Status.ARCHIVED).values_list("pk", flat=True)
        if not (owners := list(memories.union(changes))):
            return []
        citations = with_originals(Citation.objects.filter(owner__in=any_of(owners)))
        rows = citations.filter(version__record__kind=Record.Kind.MESSAGE).values_list(
            "version", "start", "end", "quote", "version__record__thread__repository"
        )
        quotes = [_Quote(*row) for row in rows]
        upheld = self._find_upheld({quote.text for quote in quotes})
        return [quote for quote in quotes if quote.text not in upheld]

    def _find_upheld(self, texts: set[str]) -> set[str]:
        """Those of some quotes that are also the evidence of a confirmed memory or change."""
        kinds = [Record.Kind.MEMORY, Record.Kind.CHANGE]
        confirmed = Citation.objects.filter(owner__space=self.space, owner__kind__in=kinds, owner__is_live=True)
        return set(confirmed.filter(quote__in=any_of(texts)).values_list("quote", flat=True))

    @cached_property
    def _wordings(self) -> set[tuple[str, str]]:
        return {(wording, quote.repository) for quote in self._quotes if (wording := _normalise(quote.text))}


def _normalise(sentence: str) -> str:
    """The same for a sentence that is said again with other case, spacing or punctuation."""
    return "".join(filter(str.isalnum, sentence.casefold()))
