"""Adding, finding, retiring and deleting sources."""

from knowledge.sources.services import (
    add_source,
    citations_of,
    delete_source,
    digest_of,
    draft_source,
    find_copies,
    get_source,
    make_copy_digest,
    memories_by_effect,
    memories_citing,
    searchable,
    set_replacement,
    succeed,
    texts_of,
)

__all__ = [
    "add_source",
    "citations_of",
    "delete_source",
    "digest_of",
    "draft_source",
    "find_copies",
    "get_source",
    "make_copy_digest",
    "memories_by_effect",
    "memories_citing",
    "searchable",
    "set_replacement",
    "succeed",
    "texts_of",
]
