"""Reads the passages that a scope allows. What it leaves out is never scored, so it cannot fill a limit."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from django.utils import timezone

from spaces.db.sql import among, read_time
from spaces.models import Space
from spaces.models.privacy import fetch_in_sight
from spaces.search.hits import load_hits
from spaces.search.query.syntax import Filters
from spaces.search.scope import Scope

_THREAD = "LEFT JOIN spaces_thread thread ON thread.id = record.thread_id"
# SQLite keeps the order of a CROSS JOIN, so each statement starts from the table that has its keys.
_FROM_PASSAGES = f"spaces_passage passage CROSS JOIN spaces_record record {_THREAD}"
_FROM_RECORDS = f"spaces_record record CROSS JOIN spaces_passage passage {_THREAD}"
_COLUMNS = "passage.id, passage.record_id, passage.slot, passage.length, passage.heading, passage.words"
_IS_FIRST = "NOT EXISTS (SELECT 1 FROM spaces_passage WHERE record_id = record.id AND start < passage.start)"


class PassageRow(NamedTuple):
    passage_id: int
    record_id: int
    slot: int
    length: int
    heading: str
    words: str


class PassageReader:
    def __init__(
        self, space: Space, scope: Scope, conditions: Sequence[str] = (), filters: Filters | None = None
    ) -> None:
        """`conditions` are further SQL, as `Scope.list_conditions` gives. They may also use `%(now)s`."""
        self._filters = filters or Filters()
        scope = _narrow(scope, self._filters, space) if filters else scope
        self._allowed = " AND ".join(["record.id = passage.record_id", *scope.list_conditions(), *conditions])
        named = vars(scope) | {"now": timezone.now()}
        self._parameters = {name: value for name, value in named.items() if f"%({name})s" in self._allowed}
        self._space = space
        self._rows: dict[int, PassageRow | None] = {}

    def read(self, ids: Iterable[int]) -> list[PassageRow]:
        """Return those of some passages that are allowed, by key. None is read twice."""
        ids = sorted(ids)
        if unread := [key for key in ids if key not in self._rows]:
            self._rows |= dict.fromkeys(unread)
            rows = self._select(_COLUMNS, _FROM_PASSAGES, among("passage.id", "ids"), ids=unread)
            self._rows |= {row.passage_id: row for row in self._sift(rows)}
        return [row for key in ids if (row := self._rows[key])]

    def read_slots(self, slots: Collection[int]) -> list[PassageRow]:
        rows = (
            self._select(_COLUMNS, _FROM_PASSAGES, among("passage.slot", "slots"), slots=list(slots)) if slots else []
        )
        return sorted(self._sift(rows), key=lambda row: row.slot)

    def read_times(self, ids: Collection[int]) -> dict[int, datetime]:
        """Return when each of some passages was said."""
        rows = self._select("passage.id, record.at", _FROM_PASSAGES, among("passage.id", "ids"), ids=list(ids))
        return {key: read_time(at) for key, at in rows}

    def list_newest(self, kind: str, limit: int, within: tuple[datetime, datetime] | None = None) -> list[int]:
        """Return the first passage of each of the newest records, perhaps of those from one time up to another."""
        start, end = within or (None, None)
        dated = "AND record.at >= %(start)s AND record.at < %(end)s" if within else ""
        newest = f"""record.space_id = %(space)s AND record.kind = %(kind)s {dated} AND {_IS_FIRST}
                     ORDER BY record.at DESC, record.id DESC LIMIT %(limit)s"""
        rows = self._select(
            "passage.id", _FROM_RECORDS, newest, space=self._space.pk, kind=str(kind), start=start, end=end, limit=limit
        )
        keys = [key for (key,) in rows]
        return [key for key in keys if self.read([key])] if self._filters.excluded else keys

    def _sift(self, values: list[Any]) -> list[PassageRow]:
        """Apply the phrases and the excluded words. A text that has such a word as a flag, with its dash, stays."""
        rows = [PassageRow(*row) for row in values]
        if not (self._filters.phrases or self._filters.excluded):
            return rows
        rows = [row for row in rows if self._filters.has_phrases(row.heading + row.words)]
        excluded = {row.passage_id: self._filters.find_excluded(row.heading + row.words) for row in rows}
        for key, hit in load_hits({key: {} for key, words in excluded.items() if words}).items():
            excluded[key] = [word for word in excluded[key] if not re.search(rf"(?<!\w)-{re.escape(word)}", hit.text)]
        return [row for row in rows if not excluded[row.passage_id]]

    def _select(self, columns: str, tables: str, rest: str, **parameters: Any) -> list[Any]:
        statement = f"SELECT {columns} FROM {tables} WHERE {self._allowed} AND {rest}"
        return fetch_in_sight(statement, **self._parameters, **parameters)


def _narrow(scope: Scope, filters: Filters, space: Space) -> Scope:
    if (records := filters.find_records(space)) is not None:
        scope = replace(scope, records=records if scope.records is None else records & scope.records)
    excepted = scope.except_records | filters.find_excepted(space)
    return replace(scope, since=filters.since, until=filters.until, except_records=excepted)
