"""Lets a recalled memory stand for the passage that it cites, so that one thing is not said twice."""

from dataclasses import replace

from knowledge.recall.items import RecallItem
from knowledge.recall.relevance import is_relevant
from spaces.db.sql import among, fetch
from spaces.lib.private_text import find_private
from spaces.lib.sentences import find_spans_outside
from spaces.lib.spans import Span
from spaces.models import Record
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.search.ranking.strength import StrengthScorer

JUST_ABOVE = 1.01

_CITED = f"""
    SELECT citation.owner_id, version.record_id, citation.start, citation."end"
    FROM spaces_citation citation JOIN spaces_version version ON version.id = citation.version_id
    WHERE {among("citation.owner_id", "owners")}"""


def fold_into_memories(items: list[RecallItem], scorer: StrengthScorer) -> list[RecallItem]:
    """Give each memory the rank of what it cites. The rest of a cited passage stays only if it adds a word.

    A memory with a private part stands for nothing, since it may be withheld.
    """
    strong = (item for item in items if item.record.kind == Record.Kind.MEMORY and not item.is_weak)
    memories = {item.record.pk: item for item in strong if not find_private(item.hit.text)}
    citations = fetch(_CITED, owners=memories) if memories else []
    kept = []
    for item in items:
        citing = [
            (memories[owner], (start, end))
            for owner, record_id, start, end in citations
            if record_id == item.record.pk and start < item.hit.end and item.hit.start < end
        ]
        for memory, _span in citing:
            memory.rank = max(memory.rank, item.rank * JUST_ABOVE)
        if not citing:
            kept.append(item)
        elif rest := _cut_uncited(item.hit, citing):
            is_weak = not is_relevant(rest, scorer)
            kept.append(replace(item, hit=rest, strength=scorer.measure(rest.held), is_weak=is_weak))
    return kept


def _cut_uncited(hit: Hit, citing: list[tuple[RecallItem, Span]]) -> Hit | None:
    cited = [(max(start - hit.start, 0), end - hit.start) for _memory, (start, end) in citing]
    known = frozenset().union(*(memory.hit.held for memory, _span in citing))
    parts = [hit.within(start, end, analyse(hit.text[start:end])) for start, end in find_spans_outside(hit.text, cited)]
    return max((part for part in parts if part.held - known), key=lambda part: len(part.held), default=None)
