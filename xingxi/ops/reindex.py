"""Rebuilds the search index, also where the database file itself is damaged."""

from collections.abc import Iterable

from spaces.db import files, is_postgres, schema
from spaces.lib.folder import data_folder
from spaces.models import Space
from spaces.search.index import repair


def reindex(spaces: Iterable[Space]) -> int:
    """Mend the spaces' indexes, and return how many passages they have."""
    return sum(map(repair.rebuild, spaces))


def repair_damaged_pages() -> None:
    """If the file is damaged, empty its indexes, which marks a rebuild as due."""
    if not is_postgres() and schema.find_integrity_faults(database := data_folder().database):
        files.reset_indexes(database)
