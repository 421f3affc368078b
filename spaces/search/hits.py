"""What a search returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from spaces.db.sql import Columns, among, fetch
from spaces.lib.outline import Outline, format_lines
from spaces.models import Record, Thread, Version

_RECORD = Columns(Record, "record")
_VERSION = Columns(Version, "version", deferred=["body"])
_THREAD = Columns(Thread, "thread")
# The text is cut here, since a body can run to megabytes. One character more tells whether the body goes on.
_HITS = f"""
    SELECT passage.id, passage.start, passage."end", passage.outline,
        substr(version.body, passage.start + 1, passage."end" - passage.start + 1), {_RECORD}, {_VERSION}, {_THREAD}
    FROM spaces_passage passage
    JOIN spaces_record record ON record.id = passage.record_id
    JOIN spaces_version version ON version.id = record.current_id
    LEFT JOIN spaces_thread thread ON thread.id = record.thread_id
    WHERE {among("passage.id", "ids")}"""


@dataclass(frozen=True)
class Hit:
    record: Record  # with its thread and its current version, whose body is deferred
    start: int
    end: int
    text: str
    is_whole: bool
    passage_id: int = 0
    outline: str = ""  # the headings above it, as Markdown
    score: float = 0.0
    coverage: float = 0.0  # the share of the query that it holds
    similarity: float = 0.0  # of meaning, when embeddings are on
    by_context: bool = False
    is_guess: bool = False  # it holds a word that the query may have been meant to have
    is_latest: bool = False  # the last statement on what a question about now asks
    follows: int = 0  # the passage of an earlier hit, whose own words led to it
    has_siblings: bool = False  # other passages of its record match too, and were left out
    # The whole words of the query that it holds, as search terms, each with a rarity from 0 to 1.
    matched: Mapping[str, float] = field(default_factory=dict)
    held: frozenset[str] = frozenset()  # every term of the query, or expansion for one, that it holds, as search terms

    @classmethod
    def opening(cls, record: Record, size: int) -> "Hit":
        """The start of a record that is given without a search."""
        text = record.current.body[:size]
        return cls(record, 0, len(text), text, is_whole=len(text) == len(record.current.body))

    def within(self, start: int, end: int, words: str) -> "Hit":
        """A part of the hit, by offsets in its text. `words` is that part, analysed."""
        text = self.text[start:end]
        held = frozenset(search_term for search_term in self.held if search_term in words)
        part = replace(self, start=self.start + start, end=self.start + end, text=text, is_whole=False, held=held)
        return replace(part, outline=format_lines(self._find_headings(start)))

    def describe_heading(self, offset: int = 0) -> str:
        """Return the headings that an offset in its text stands under, without one that only repeats the title."""
        return " › ".join(text for text in self._find_headings(offset).values() if text != self.record.current.title)

    def _find_headings(self, offset: int) -> dict[int, str]:
        if self.record.kind != Record.Kind.SOURCE:
            return {}
        return Outline(self.outline + self.text).find_headings(len(self.outline) + offset)

    @property
    def likeness(self) -> float:
        """How alike the hit and the query are, from 0 to 1, by words or meaning."""
        return max(self.coverage, self.likeness_of_meaning)

    @property
    def likeness_of_meaning(self) -> float:
        """The cosine, less the 0.4 that unrelated texts can have, on a scale up to 1."""
        return (self.similarity - 0.4) / 0.6


def load_hits(rankings: Mapping[int, Mapping[str, Any]]) -> dict[int, Hit]:
    """Return passages as hits, by key. Each key is given with the fields that ranking found for it.

    One that another process has deleted meanwhile is left out.
    """
    loaded = {}
    for key, start, end, outline, text, *values in fetch(_HITS, ids=list(rankings)) if rankings else ():
        row = iter(values)
        record = _RECORD.require(row)
        record.current = _VERSION.require(row)
        record.current.record = record
        record.thread = _THREAD.take(row)
        is_whole = start == 0 and len(text) == end
        loaded[key] = Hit(record, start, end, text[: end - start], is_whole, key, outline, **rankings[key])
    return {key: loaded[key] for key in rankings if key in loaded}
