"""What the steps of writing one space share: the records so far by their ids in the file, and the notes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Model

from spaces.db.lists import any_of
from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.lib.lookup import as_uuid
from spaces.models import Event, Record, Space, Thread, Version
from spaces.models.actor import IMPORT, OWNER
from spaces.quotes import Quote, QuoteFinder
from spaces.text.records import Draft, draft
from xingxi.transfer.contents import Evidence, Note, Revision

# Characters in one transaction, and the rows in one where each row takes queries of its own.
BATCH = 150_000
ROWS = 25


@dataclass
class Build:
    space: Space
    notes: list[Note]
    is_copy: bool
    records: dict[str, Record] = field(default_factory=dict)
    threads: dict[str, Thread] = field(default_factory=dict)

    def note(self, item: str, reason: str) -> None:
        self.notes.append(Note(item, reason))

    @contextmanager
    def leaving_out(self, item: str, what: str = "Left out") -> Iterator[None]:
        """Turn a check's refusal into a note."""
        try:
            yield
        except AppError as error:
            self.note(item, f"{what}: {error}")

    def shortened(self, item: str, name: str, text: str, limit: int) -> str:
        if len(text) <= limit:
            return text
        self.note(item, f"Its {name} was shortened to the limit of {limit:,} characters.")
        return limits.shorten(text, limit)

    def uuids(self, model: type[Model], kind: str, ids: Sequence[str]) -> list[UUID]:
        """The ids for some new rows: those of the file, unless one is malformed or taken."""
        if self.is_copy:
            return [uuid4() for _id in ids]
        wanted = list(map(as_uuid, ids))
        result = []
        rows = model._base_manager.filter(uuid__in=any_of(uuid.hex for uuid in wanted if uuid))
        taken = set(rows.values_list("uuid", flat=True))
        for given, uuid in zip(ids, wanted, strict=True):
            if not uuid or uuid in taken:
                problem = "is in use here" if uuid else "is no UUID"
                uuid = uuid4()
                self.note(f"{kind} {given}", f"Its id {problem}, and became {uuid}.")
            taken.add(uuid)
            result.append(uuid)
        return result

    def identify(self, kind: str, drafts: Sequence[tuple[str, Draft]]) -> None:
        """Give drafts their ids, and file their records under the ids that they had."""
        for (key, prepared), uuid in zip(drafts, self.uuids(Record, kind, [key for key, _ in drafts]), strict=True):
            prepared.record.uuid = uuid
            self.records.setdefault(key, prepared.record)

    def draft(self, kind: str, text: Revision, **options: Any) -> Draft:
        prepared = draft(self.space, kind, text.title, text.body, **{"at": text.at, **options})
        prepared.record.current.number = text.number
        prepared.record.current.created_at = text.at
        return prepared

    def quote(self, evidence: Evidence, kinds: Sequence[str], limit: int = limits.QUOTE) -> Quote:
        record = self.records.get(evidence.id)
        if not record or record.kind not in kinds:
            raise AppError(f"“{limits.shorten(evidence.quote, 40)}” cites {evidence.id}, which it cannot cite here.")
        return QuoteFinder(record.current).find(evidence.quote, limit=limit)

    def event(self, version: Version, action: Event.Action, at: datetime) -> Event:
        """A line of the timeline. The file does not say who proposed a thing, but only its owner could decide."""
        actor = IMPORT if action in (Event.Action.ADDED, Event.Action.PROPOSED) else OWNER
        return Event(space=self.space, version=version, kind=version.record.kind, action=action, at=at, **actor.fields)


def build_version(record: Record, text: Revision) -> Version:
    """An unsaved earlier version of a record."""
    details = {"kind": text.kind} if text.kind else None
    title = limits.shorten(text.title, limits.TITLE)
    return Version(record=record, number=text.number, title=title, body=text.body, details=details, created_at=text.at)
