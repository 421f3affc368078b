"""Loads the memories and sources that own recalled records, so that showing a hit takes no query of its own."""

from knowledge.models import Flag, Memory, Source
from spaces.db.sql import Columns, among, fetch
from spaces.models import Record

_MEMORY = Columns(Memory, "memory")
_FLAG = Columns(Flag, "flag")
_SOURCE = Columns(Source, "source")
_OWNERS = f"""
    SELECT record.id, {_MEMORY}, {_FLAG}, {_SOURCE} FROM spaces_record record
    LEFT JOIN knowledge_memory memory ON memory.record_id = record.id
    LEFT JOIN knowledge_flag flag ON flag.memory_id = record.id
    LEFT JOIN knowledge_source source ON source.record_id = record.id
    WHERE {among("record.id", "records")}"""


def attach_owners(records: list[Record]) -> None:
    """Set `memory`, with its flag, or `source` on each record that has one."""
    owned = [record for record in records if record.kind in (Record.Kind.MEMORY, Record.Kind.SOURCE)]
    rows = {row[0]: row[1:] for row in fetch(_OWNERS, records={each.pk for each in owned})} if owned else {}
    for record in owned:
        if record.pk in rows:
            row = iter(rows[record.pk])
            memory = _MEMORY.take(row)
            flag = _FLAG.take(row)
            source = _SOURCE.take(row)
            if memory:
                record.memory = memory
                Memory.flag.related.set_cached_value(memory, flag)  # Assigning None would not be remembered.
            elif source:
                record.source = source
