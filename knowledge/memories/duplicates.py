"""Finds the memories that are most like one, or like a text."""

import re

from changes.recall import Recall
from knowledge.memories.scope import binds_only_elsewhere
from knowledge.memories.search_scope import KnowledgeScope
from knowledge.models import Memory
from spaces.lib import limits
from spaces.lib.sentences import split
from spaces.models import Record, Space, Status
from spaces.search.engine import Search
from spaces.search.hits import Hit
from spaces.search.query import Query

SIMILAR = 0.15
# Higher, since the candidates from one source share many words without saying the same.
SIMILAR_PENDING = 0.4
# A long text is searched a stretch at a time, since a query keeps only its rarest terms.
STRETCH = 400
LIKE_TEXT = 8
# How agents begin most memories, which makes no two alike.
SUBJECT = re.compile(r"^(?:the (?:owner|user)\b|用户|主人)", re.IGNORECASE | re.MULTILINE)
SHOWN = 500  # characters of a like memory that an agent or the model is given


def build_query(memory: Memory) -> str:
    return SUBJECT.sub(" ", f"{memory.title}\n{memory.body}")[: limits.QUERY]


def search_confirmed(memory: Memory, query: str, limit: int, kinds: tuple[str, ...] | None = None) -> list[Hit]:
    others = KnowledgeScope(except_records=frozenset([memory.pk]), memory_kinds=kinds)
    return Recall(memory.space, Query(query, is_literal=True)).find(Record.Kind.MEMORY, limit, others)


def find_similar(memory: Memory, limit: int = 3) -> list[Hit]:
    return [hit for hit in search_confirmed(memory, build_query(memory), limit) if hit.likeness >= SIMILAR]


def search_pending(memory: Memory, query: str, limit: int) -> list[Hit]:
    others = KnowledgeScope(except_records=frozenset([memory.pk]), memory_status=Status.PENDING, with_unconfirmed=True)
    return Search(memory.space, Query(query, is_literal=True)).find(Record.Kind.MEMORY, limit, others)


def find_duplicates(memory: Memory) -> list[Hit]:
    """The confirmed and the pending memories that a pending one may repeat, the likeliest first."""
    pending = [hit for hit in search_pending(memory, build_query(memory), 3) if hit.likeness >= SIMILAR_PENDING]
    own = [hit for hit in (*find_similar(memory), *pending) if not binds_only_elsewhere(hit.record, memory.repository)]
    return sorted(own, key=lambda hit: -hit.likeness)


def find_similar_to_text(space: Space, text: str) -> list[Hit]:
    """The confirmed memories that a long text most likely repeats or contradicts."""
    if not space.memories.filter(status=Status.ACCEPTED).exists():
        return []
    stretches = (text[start:end] for start, end in split(text, STRETCH))
    hits = [
        hit
        for each in stretches
        if each.strip()
        for hit in Recall(space, Query(each)).find(Record.Kind.MEMORY, LIKE_TEXT)
    ]
    best = {hit.record.pk: hit for hit in sorted(hits, key=lambda hit: hit.score)}
    return sorted(best.values(), key=lambda hit: -hit.score)[:LIKE_TEXT]
