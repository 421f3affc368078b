"""What a search may ask of memories and sources."""

from collections.abc import Iterator
from dataclasses import dataclass

from spaces.db.sql import among
from spaces.search.scope import Scope


@dataclass(frozen=True, kw_only=True)
class KnowledgeScope(Scope):
    memory_kinds: tuple[str, ...] | None = None
    memory_status: str = ""
    except_channels: tuple[str, ...] = ()  # of sources

    def list_conditions(self) -> Iterator[str]:
        yield from super().list_conditions()
        if self.memory_kinds is not None:
            yield _has_row("knowledge_memory", among("kind", "memory_kinds"))
        if self.memory_status:
            yield _has_row("knowledge_memory", "status = %(memory_status)s")
        if self.except_channels:
            yield f"NOT {_has_row('knowledge_source', among('channel', 'except_channels'))}"


def _has_row(table: str, condition: str) -> str:
    return f"EXISTS (SELECT 1 FROM {table} WHERE record_id = record.id AND {condition})"
