"""Adding, finding, retiring and deleting sources."""

from knowledge.sources.services import (
    add_source,
    delete_source,
    draft_source,
    find_copies,
    get_source,
    group_memories_by_effect,
    hash_source,
    list_citations,
    list_citing_memories,
    list_texts,
    make_copy_digest,
    searchable,
    set_replacement,
)
from knowledge.sources.succession import succeed

__all__ = [
    "add_source",
    "delete_source",
    "draft_source",
    "find_copies",
    "get_source",
    "group_memories_by_effect",
    "hash_source",
    "list_citations",
    "list_citing_memories",
    "list_texts",
    "make_copy_digest",
    "searchable",
    "set_replacement",
    "succeed",
]
