"""Adding, finding, retiring and deleting sources."""

from knowledge.sources.services import (
    add_source,
    delete_source,
    draft_source,
    find_copies,
    get_source,
    hash_source,
    list_citations,
    list_texts,
    make_copy_digest,
    memories_by_effect,
    memories_citing,
    searchable,
    set_replacement,
    succeed,
)

__all__ = [
    "add_source",
    "delete_source",
    "draft_source",
    "find_copies",
    "get_source",
    "hash_source",
    "list_citations",
    "list_texts",
    "make_copy_digest",
    "memories_by_effect",
    "memories_citing",
    "searchable",
    "set_replacement",
    "succeed",
]
