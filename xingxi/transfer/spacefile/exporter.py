"""Writes a space's file: all of the space that the acting person can see, as it was at one moment."""

import gzip
import heapq
import io
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import IO

from django.db.models import SET_NULL, Expression, F
from django.db.models.lookups import Exact
from django.utils import timezone
from pydantic_core import to_json

from knowledge.models import Source
from knowledge.sources import hash_source
from spaces.accounts import roles
from spaces.db.locking import read_snapshot
from spaces.lib.lookup import find
from spaces.models import Job, Role, Space
from xingxi.transfer.spacefile import FORMAT, VERSION
from xingxi.transfer.spacefile.placeholders import find_placeholders
from xingxi.transfer.spacefile.tables import IS_PRIVATE, RECORDS, SPACE, TABLES, VERSIONS, Row, Table, get_target_table

# A version can hold two million characters.
VERSIONS_AT_ONCE = 50
ROWS_AT_ONCE = 1_000
IS_CURRENT: Expression = Exact(F("pk"), F("record__current"))


def write(space: Space, file: IO[bytes]) -> None:
    roles.require(space, Role.OWNER)
    with read_snapshot(), io.BufferedWriter(gzip.GzipFile("", "wb", 6, file)) as packed:
        packed.write(to_json({"format": FORMAT, "version": VERSION, "exportedAt": timezone.now()}) + b"\n")
        count = 0
        for line in Export(find(Space.objects.all(), space.uuid)).lines():
            packed.write(to_json(line) + b"\n")
            count += 1
        packed.write(to_json({"rows": count}) + b"\n")


class Numbering:
    """The number in the file of each row of a table, by its key. The keys themselves would tell of others' rows."""

    def __init__(self, keys: Iterable[int]) -> None:
        in_file = array("q", keys)
        self.keys = array("q", sorted(in_file))
        self.numbers = array("I", [0]) * len(in_file)
        for number, key in enumerate(in_file, 1):
            self.numbers[bisect_left(self.keys, key)] = number

    def of(self, key: int | None) -> int | None:
        if key is None or (at := bisect_left(self.keys, key)) == len(self.keys) or self.keys[at] != key:
            return None
        return self.numbers[at]


class Export:
    """A row that is out of sight counts as deleted: what rests on it is left out, and a mere pointer to it is null."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.expand = find_placeholders(space)
        self.numberings: dict[Table, Numbering] = {}
        for table in TABLES:
            rows = self.rows(table, [each.attname for each in table.references])
            self.numberings[table] = Numbering(row[table.key] for row in rows)

    def lines(self) -> Iterator[Row]:
        yield self.line(SPACE, vars(self.space))
        for table in TABLES:
            if table is RECORDS:
                texts = heapq.merge(self.placed_lines(RECORDS), self.placed_lines(VERSIONS), key=itemgetter(0))
                yield from map(itemgetter(1), texts)
            elif table is not VERSIONS:
                yield from map(itemgetter(1), self.placed_lines(table))

    def placed_lines(self, table: Table) -> Iterator[tuple[int, Row]]:
        names = [each.attname for each in table.fields]
        for row in self.rows(table, [*names, "private_to_id"] if table is RECORDS else names):
            yield row[_choose_order(table)], self.line(table, row | self.amendments(table, row))

    def rows(self, table: Table, names: list[str]) -> Iterator[Row]:
        rows = table.model._default_manager.filter(table.only, **{table.path_to_space: self.space})
        rows = rows.order_by("record_id", IS_CURRENT, "pk") if table is VERSIONS else rows.order_by("pk")
        stored = rows.values(*{table.key, *names}).iterator(VERSIONS_AT_ONCE if "body" in names else ROWS_AT_ONCE)
        place = itemgetter(_choose_order(table))
        needed = [
            (each.attname, self.numberings[get_target_table(each)])
            for each in table.references
            if each.remote_field.on_delete is not SET_NULL
        ]
        for row in heapq.merge(stored, sorted(self.expand.get(table.model, ()), key=place), key=place):
            if all(row[name] is None or numbering.of(row[name]) for name, numbering in needed):
                yield row

    def amendments(self, table: Table, row: Row) -> Row:
        if table.model is Job and row["status"] in Job.ACTIVE:
            return {"status": Job.Status.CANCELLED}
        # A private source may repeat a shared one, and the file does not keep them apart.
        if table.model is Source and self.space.has_members:
            earlier = self.space.sources.filter(digest=row["digest"], private_to=None).exclude(pk=row[table.key])
            if earlier.exists():
                return {"digest": hash_source("private", row["digest"])}
        return {}

    def line(self, table: Table, row: Row) -> Row:
        line = {"table": table.name} | {each.name: row[each.attname] for each in table.fields}
        if table is RECORDS and row["private_to_id"]:
            line[IS_PRIVATE] = True
        return line | {
            each.name: self.numberings[get_target_table(each)].of(row[each.attname]) for each in table.references
        }


def _choose_order(table: Table) -> str:
    return "record_id" if table is VERSIONS else table.key
