"""A memory's life: proposed, confirmed, edited, archived, merged."""

from knowledge.memories.decisions import accept, archive, reopen, restore, was_confirmed
from knowledge.memories.editing import edit, edit_and_accept, edit_and_share
from knowledge.memories.evidence import CITABLE_KINDS, add_quote, awaits_quotes, check_quote_count, remove_quote
from knowledge.memories.lookup import find_same_memory, get_memory, get_wording, reload_memory
from knowledge.memories.merges import merge
from knowledge.memories.proposing import propose, write
from knowledge.memories.tags import fit_tags
from knowledge.memories.wording import Wording

__all__ = [
    "CITABLE_KINDS",
    "Wording",
    "accept",
    "add_quote",
    "archive",
    "awaits_quotes",
    "check_quote_count",
    "edit",
    "edit_and_accept",
    "edit_and_share",
    "find_same_memory",
    "fit_tags",
    "get_memory",
    "get_wording",
    "merge",
    "propose",
    "reload_memory",
    "remove_quote",
    "reopen",
    "restore",
    "was_confirmed",
    "write",
]
