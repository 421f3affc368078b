"""The original's tables, with each row filed under what it belongs to."""

from collections import defaultdict
from pathlib import Path

from spaces.db import foreign
from spaces.db.foreign import Row
from spaces.lib.errors import AppError
from xingxi.transfer.contents import Note, label

# The columns that each table must have. The first names what a row belongs to.
COLUMNS = {
    "spaces": "id name kind description persona created_at",
    "sources": "space_id id title body origin created_at",
    "entries": "space_id id title body kind status evidence revision created_at updated_at",
    "revisions": "entry_id revision snapshot created_at",
    "relations": "space_id id from_id to_id label",
    "sessions": "space_id id title created_at",
    "messages": "session_id id role body client_id created_at",
    "session_bindings": "session_id binding",
    "session_memory": "session_id enabled",
    "space_memory": "space_id enabled",
    "conversation_summaries": "session_id id status revision created_at",
    "summary_messages": "summary_id message_id",
    "summary_items": "summary_id position role title body evidence",
    "memory_changes": "space_id id kind target_kind target_id target_position target_revision source_kind source_id "
    "quote title body effective_at status created_at",
    "memory_change_events": "change_id status created_at",
}
# Every release had these. The rest came one by one.
ALWAYS = {"spaces", "sources", "entries"}
REFERENCE_RECORDS = "reply_evidence"


class Tables:
    def __init__(self, path: Path) -> None:
        found = foreign.read_tables(path, [*COLUMNS, REFERENCE_RECORDS])
        self.reference_records = len(found.pop(REFERENCE_RECORDS, []))
        if missing := sorted(ALWAYS - found.keys()):
            raise AppError(f"{path} is a database, but not the original Xingxi's: it has no table “{missing[0]}”.")
        for name, rows in found.items():
            if rows and (missing := sorted(set(COLUMNS[name].split()) - rows[0].keys())):
                raise AppError(f"{path} is of a kind that is not known here: “{name}” has no column “{missing[0]}”.")
        self.spaces = found.pop("spaces")
        self.unread: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for name, rows in found.items():
            parent = COLUMNS[name].split()[0]
            for row in rows:
                self.unread[name, str(row[parent])].append(row)

    def take(self, table: str, parent_id: str) -> list[Row]:
        return self.unread.pop((table, parent_id), [])

    def left_over(self) -> list[Note]:
        """Notes on the rows that no space has taken."""
        notes = [
            Note(label(f"{len(rows):,} in “{table}” of", parent_id), "Left out: what they belong to is missing.")
            for (table, parent_id), rows in self.unread.items()
        ]
        if self.reference_records:
            reason = "Left out. Their replies come over as messages that have no reference record."
            notes.append(Note(f"reference records ({self.reference_records:,})", reason))
        return notes
