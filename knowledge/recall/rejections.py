"""Finds the user's words of which a proposal was made and then turned down: rejected, archived or lifted."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from spaces.lib.limits import shorten
from spaces.lib.masking import MARKS
from spaces.lib.sentences import find_spans_outside, split_sentences
from spaces.lib.spans import Span, merge_spans
from spaces.models import Citation, Record, Space
from spaces.models.privacy import fetch_in_sight, in_sight_sql
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.text.outgoing import mask_passage

__all__ = ["Rejections"]

WARNING = "A person rejected a proposal made of “{words}”. Do not take those words as a rule or a fact."
WORDS_SHOWN = 80

# A merged memory is archived too, but lives on in the one that was kept. An excerpt leads on to its original.
_REJECTED = f"""
    WITH cited AS (
        SELECT id, version_id FROM spaces_citation WHERE owner_id IN (
            SELECT record_id FROM knowledge_memory
            WHERE space_id = %(space)s AND status = 'archived' AND merged_into_id IS NULL
            UNION ALL
            SELECT record_id FROM changes_change WHERE space_id = %(space)s AND status = 'archived'
        )
    ), quoted AS (
        SELECT id FROM cited
        UNION ALL
        SELECT original.id FROM cited CROSS JOIN spaces_version excerpt CROSS JOIN spaces_citation original
        WHERE excerpt.id = cited.version_id AND original.owner_id = excerpt.record_id
    )
    SELECT citation.version_id, citation.start, citation."end", citation.quote, thread.repository
    FROM quoted CROSS JOIN spaces_citation citation
    JOIN spaces_version version ON version.id = citation.version_id
    JOIN spaces_record record ON record.id = version.record_id
    JOIN spaces_thread thread ON thread.id = record.thread_id
    WHERE citation.id = quoted.id AND record.kind = 'message' AND {in_sight_sql("record")}"""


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
        self._upheld: dict[str, bool] = {}

    def warn(self, hit: Hit) -> str:
        """Return what an agent must be told with a hit, or "" if none of it was rejected."""
        if hit.record.kind != Record.Kind.MESSAGE or not self._quotes:
            return ""
        version = hit.record.current
        is_masked = any(mark in hit.text for mark in MARKS)
        stored = replace(hit, text=version.body[hit.start : hit.end]) if is_masked else hit
        spans = self._find_spans(stored)
        words = [mask_passage(version, hit.start + start, stored.text[start:end]) for start, end in spans]
        return WARNING.format(words="”, “".join(shorten(each, WORDS_SHOWN) for each in words)) if words else ""

    def cut_from(self, hit: Hit) -> Hit | None:
        """Return a hit's best part outside what was rejected, or None if it matched only there."""
        if not (spans := self._find_spans(hit)):
            return hit
        parts = [
            hit.within(start, end, analyse(hit.text[start:end])) for start, end in find_spans_outside(hit.text, spans)
        ]
        matching = [part for part in parts if part.held or not hit.held]
        return max(matching, key=lambda part: (len(part.held), len(part.text)), default=None)

    def is_in_title(self, title: str) -> bool:
        """Whether a conversation is named after rejected words, or their start."""
        parts = [_normalise(title[start:end]) for start, end in split_sentences(title)]
        cut_part = parts[-1] if title.endswith("…") else ""
        return any(
            (wording in "".join(parts) or (cut_part and wording.startswith(cut_part))) and not self._is_upheld(text)
            for (wording, _repository), text in self._wordings.items()
            if wording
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
            if not self._is_upheld(quote.text)
        ]
        repeated = [
            span for span in split_sentences(hit.text) if self._is_repeat(hit.text[slice(*span)], thread.repository)
        ]
        return merge_spans([*quoted, *repeated])

    def _is_repeat(self, sentence: str, repository: str) -> bool:
        wording = _normalise(sentence)
        text = self._wordings.get((wording, repository))
        return bool(wording and text and not self._is_upheld(text))

    @cached_property
    def _quotes(self) -> list[_Quote]:
        return [_Quote(*row) for row in fetch_in_sight(_REJECTED, space=self.space.pk)]

    @cached_property
    def _wordings(self) -> dict[tuple[str, str], str]:
        """Each quote's text, by its normal form and its repository."""
        return {(_normalise(quote.text), quote.repository): quote.text for quote in self._quotes}

    def _is_upheld(self, text: str) -> bool:
        """Whether a rejected quote is also the evidence of a confirmed memory or change."""
        if text not in self._upheld:
            kinds = [Record.Kind.MEMORY, Record.Kind.CHANGE]
            confirmed = Citation.objects.filter(owner__space=self.space, owner__kind__in=kinds, owner__is_live=True)
            self._upheld[text] = confirmed.filter(quote=text).exists()
        return self._upheld[text]


def _normalise(sentence: str) -> str:
    """The same for a sentence that is said again with other case, spacing or punctuation."""
    return "".join(filter(str.isalnum, sentence.casefold()))
