"""Fills a hidden space from its file, in batches. Only the keys of the rows so far are kept in memory."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import UUID, uuid5

from django.db import IntegrityError
from django.db.models import ForeignKey, Model

from spaces.db import bulk
from spaces.lib.lookup import as_uuid
from spaces.models import Section, Space
from spaces.transactions import write_transaction
from xingxi.transfer.spacefile import checks, indexing
from xingxi.transfer.spacefile.placeholders import index_placeholders
from xingxi.transfer.spacefile.reader import DamagedError, Line, SpaceFile
from xingxi.transfer.spacefile.tables import (
    IS_PRIVATE,
    PASSAGES,
    RECORDS,
    TABLES,
    VERSIONS,
    Row,
    Table,
    get_target_table,
)

BATCH_BYTES = 400_000
PLACES = {table: place for place, table in enumerate(TABLES)} | {VERSIONS: TABLES.index(RECORDS)}


def load(file: SpaceFile, space: Space) -> Iterable[int]:
    """Fill a space, and return the keys of the records that were private to its exporter."""
    loader = Loader(file, space)
    try:
        for batch in loader.batches():
            with write_transaction(None):
                loader.save(batch)
        with write_transaction(None):
            loader.link_late_references()
    except IntegrityError as error:
        raise DamagedError(file.path, "it repeats a row, or a row contradicts itself") from error
    if fault := checks.first_fault(space):
        raise DamagedError(file.path, fault)
    indexing.index(loader.keys[RECORDS], loader.index_order)
    indexing.put_slots_in_order(space)
    index_placeholders(space)
    return loader.private


class Loader:
    def __init__(self, file: SpaceFile, space: Space) -> None:
        self.file = file
        self.space = space
        self.keys = {table: array("q") for table in TABLES}  # of each table's rows, in the order of the file
        self.index_order = array("q")  # keys of records
        self.private = array("q")  # keys of records
        self.late: list[tuple[Table, int, ForeignKey[Any, Any], int, int]] = []

    def damage(self, line: int, fault: str) -> DamagedError:
        return DamagedError(self.file.path, f"line {line} {fault}")

    def batches(self) -> Iterator[dict[Table, list[Line]]]:
        """A record and its versions need each other, so no batch ends between them."""
        batch: dict[Table, list[Line]] = defaultdict(list)
        size = place = 0
        for line in self.file.lines():
            if PLACES.get(line.table, -1) < place:
                raise self.damage(line.number, "is out of order")
            if size > BATCH_BYTES and line.table is not VERSIONS:
                yield batch
                batch = defaultdict(list)
                size = 0
            batch[line.table].append(line)
            size = size + line.size
            place = PLACES[line.table]
        yield batch

    def save(self, batch: dict[Table, list[Line]]) -> None:
        saved = {table: self.insert(table, batch[table]) for table in TABLES if table in batch}
        current = {version.record_id: version.pk for version in saved.get(VERSIONS, ())}
        for record, line in zip(saved.get(RECORDS, ()), batch[RECORDS], strict=True):
            if record.pk not in current:
                raise self.damage(line.number, "has no text")
            record.current_id = current.pop(record.pk)
            if line.values.get(IS_PRIVATE):
                self.private.append(record.pk)
        if current:
            raise DamagedError(self.file.path, "a version does not follow its record")
        bulk.update(saved.get(RECORDS, []), ["current_id"])

    def insert(self, table: Table, lines: list[Line]) -> list[Any]:
        first = len(self.keys[table])
        rows = [self.resolved(line, index) for index, line in enumerate(lines, first)]
        if table is PASSAGES:
            self.index_order.extend(row["record_id"] for row in rows)
            return []
        self.settle_ids(table, [row for row in rows if "uuid" in row])
        if table.model is Section:
            self.settle_messages(rows)
        own = {"space_id": self.space.pk} if table.path_to_space == "space" else {}
        built: list[Model] = [bulk.build(table.model, **row, **own) for row in rows]
        bulk.insert(built)
        self.keys[table].extend(row.pk for row in built)
        return built

    def resolved(self, line: Line, index: int) -> Row:
        """A line's values, with keys in place of numbers. One that names a row of its own table has to wait."""
        row = dict(line.values)
        row.pop(IS_PRIVATE, None)
        if line.table is RECORDS and row.get("thread"):
            row.setdefault("position", index + 1)  # A file of version 1 has none, and lists turns in their order.
        for reference in line.table.references:
            number = row.pop(reference.name, None)
            row[reference.attname] = None
            if number and get_target_table(reference) is line.table:
                self.late.append((line.table, index, reference, number, line.number))
            elif number:
                row[reference.attname] = self.resolve_key(reference, number, line.number)
        return row

    def resolve_key(self, reference: "ForeignKey[Any, Any]", number: int, line: int) -> int:
        if number > len(keys := self.keys[get_target_table(reference)]):
            raise self.damage(line, f"refers to a {get_target_table(reference).name} that is not there")
        return keys[number - 1]

    def link_late_references(self) -> None:
        for table, index, reference, number, line in self.late:
            row = table.model._base_manager.filter(pk=self.keys[table][index])
            row.update(**{reference.attname: self.resolve_key(reference, number, line)})

    def settle_ids(self, table: Table, rows: list[Row]) -> None:
        """Keep the file's ids, unless the space is a copy or another space's row has one."""
        ids = {row["uuid"] for row in rows}
        taken = ids if self.space.uuid != self.file.uuid else _present(table.model._base_manager.all(), ids)
        for row in rows:
            if row["uuid"] in taken:
                row["uuid"] = self.other_id(row["uuid"])

    def settle_messages(self, sections: list[Row]) -> None:
        """Let a saved turn name its message's id here, and never a message of another space."""
        given = [as_uuid(row.get("message", "")) for row in sections]
        choices = [(uuid, self.other_id(uuid)) if uuid else () for uuid in given]
        here = _present(self.space.records.all(), {uuid for pair in choices for uuid in pair})
        for row, pair in zip(sections, choices, strict=True):
            row["message"] = next((str(uuid) for uuid in pair if uuid in here), "")

    def other_id(self, uuid: UUID) -> UUID:
        return uuid5(self.space.uuid, str(uuid))


def _present(rows: Any, ids: Iterable[UUID]) -> set[UUID]:
    return set(rows.filter(uuid__in=ids).values_list("uuid", flat=True)) if ids else set()
