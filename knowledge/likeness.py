"""Finds the confirmed memories that are most like one."""

from django.db.models import Q

from changes.recall import standing_hits
from knowledge.models import Memory
from spaces.models import Record
from spaces.search.hits import Hit
from xingxi.lib import limits

SIMILAR = 0.15


def as_query(memory: Memory) -> str:
    return f"{memory.title}\n{memory.body}"[: limits.QUERY]


def others_matching(memory: Memory, query: str, limit: int, among: Q | None = None) -> list[Hit]:
    return standing_hits(memory.space, Record.Kind.MEMORY, query, limit, among=~Q(record=memory.pk) & (among or Q()))


def similar_to(memory: Memory, limit: int = 3, among: Q | None = None) -> list[Hit]:
    return [hit for hit in others_matching(memory, as_query(memory), limit, among) if hit.likeness >= SIMILAR]
