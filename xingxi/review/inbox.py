"""The one review inbox, which gathers each app's queue."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from changes.review import ChangeQueue
from chat.summaries.review import SummaryQueue
from knowledge import suggestions
from knowledge.models import Relation
from knowledge.review import FlagQueue, MemoryQueue, RelationQueue
from spaces.lib import acting
from spaces.lib.errors import NotFoundError
from spaces.lib.lookup import find
from spaces.lib.pagination import Page, paginate
from spaces.models import Space
from spaces.review.queues import Queue

MEMORIES = MemoryQueue()
# A flag has its memory's id, so it must be looked for first.
QUEUES: list[Queue[Any]] = [FlagQueue(), MEMORIES, ChangeQueue(), SummaryQueue(), RelationQueue()]


@dataclass(frozen=True)
class InboxEntry:
    queue: Queue[Any]
    uuid: UUID
    pk: int
    title: str
    at: datetime
    revision: int
    own_kind: str = ""
    number: int | None = None  # a memory's
    said_at: datetime | None = None  # the time of the message that it quotes
    relation: str = ""  # a relation's label, and the title of its target
    other_title: str = ""
    private_to: int | None = None
    target_private_to: int | None = None  # a change's
    times: int = 0  # in how many sessions it was said, if that is more than one

    @property
    def awaits_sharing(self) -> bool:
        return bool(self.private_to and not self.target_private_to)

    @property
    def kind(self) -> str:
        """What it is, as exactly as can be said: "rule" rather than "memory"."""
        return self.own_kind or self.queue.name

    @property
    def kind_label(self) -> str:
        return str(self.queue.kind_labels.get(self.own_kind, self.queue.label))

    @property
    def heading(self) -> str:
        if not self.relation:
            return self.title or str(self.queue.label)
        return f"{self.title} → {Relation(label=self.relation).wording} → {self.other_title}"


def select_entry_rows(queue: Queue[Any], items: QuerySet[Any]) -> QuerySet[Any, Any]:
    """What a list says of some items, as rows for `to_entry`."""
    paths = [queue.id_field, "pk", queue.title_field, queue.time_field, "seen", *queue.listed_fields.values()]
    rows: QuerySet[Any, Any] = items.annotate(seen=queue.rules.revision).values_list(*paths, named=True)
    return rows


def to_entry(queue: Queue[Any], row: Any) -> InboxEntry:
    names = ["uuid", "pk", "title", "at", "revision", *queue.listed_fields]
    return InboxEntry(queue, **dict(zip(names, row, strict=True)))


def count_by_queue(space: Space) -> list[tuple[Queue[Any], int]]:
    return [(queue, queue.pending(space).count()) for queue in QUEUES]


def list_entries(space: Space, kind: str = "", before: str | None = None, size: int = 50) -> Page[InboxEntry]:
    found = []
    for queue in QUEUES:
        if kind in ("", queue.name):
            rows = paginate(select_entry_rows(queue, queue.pending(space)), queue.time_field, before, size + 1)
            found += [to_entry(queue, row) for row in rows]
    found.sort(key=lambda entry: (entry.at, entry.pk), reverse=True)
    return Page(found, "at", has_more=False).first(size)


def list_in_order(space: Space, kind: str = "", before: str | None = None, size: int = 50) -> Page[InboxEntry]:
    """Return a page of the inbox. Corrections that were made again and again lead the first, and are on no other."""
    repeated = _list_repeated(space) if kind in ("", MEMORIES.name) else []
    page = list_entries(space, kind, before, size + len(repeated))
    taken = {entry.uuid for entry in repeated}
    rest = [entry for entry in page if entry.uuid not in taken]
    return replace(page, rows=[*([] if before else repeated), *rest])


def _list_repeated(space: Space) -> list[InboxEntry]:
    times = dict(suggestions.list_repeated(space))
    rows = select_entry_rows(MEMORIES, MEMORIES.pending(space).filter(pk__in=times)) if times else []
    entries = [replace(to_entry(MEMORIES, row), times=times[row.pk]) for row in rows]
    return sorted(entries, key=lambda entry: (entry.times, entry.at), reverse=True)


def list_all_entries(space: Space) -> list[InboxEntry]:
    page = list_in_order(space, size=500)
    found = list(page)
    while page.has_more:
        page = list_in_order(space, before=page.next_before, size=500)
        found += page
    return found


def has_unshared(space: Space) -> bool:
    """Whether any proposal waits for the acting person to share it, on any page of the list."""
    private = [(queue, queue.private(space)) for queue in QUEUES] if acting.person() else []
    return any(
        to_entry(queue, row).awaits_sharing
        for queue, rows in private
        if rows is not None
        for row in select_entry_rows(queue, rows)
    )


def find_item(space: Space, item_id: str | UUID, *, pending: bool = True, kind: str = "") -> tuple[Queue[Any], Any]:
    return find_in_queues([each for each in QUEUES if kind in ("", each.name)], space, item_id, pending=pending)


def find_in_queues(
    queues: list[Queue[Any]], space: Space, item_id: str | UUID, *, pending: bool
) -> tuple[Queue[Any], Any]:
    for queue in queues:
        rows = queue.pending(space) if pending else queue.rules.items(space)
        with suppress(NotFoundError):
            return queue, find(rows.annotate(review_revision=queue.rules.revision), item_id, queue.id_field)
    raise NotFoundError(_("That item is not waiting for review. It may have been decided already."))
