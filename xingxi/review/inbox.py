"""The one review inbox, which gathers each app's queue."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from changes.review import ChangeQueue
from chat.summaries.review import SummaryQueue
from knowledge.memories import standing
from knowledge.models import Memory, Relation
from knowledge.review import FlagQueue, MemoryQueue, RelationQueue
from knowledge.sources import excerpts
from spaces.lib import acting
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.lookup import find
from spaces.lib.pagination import Page, paginate
from spaces.models import Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.review import gate, withdrawal
from spaces.review.queues import Queue
from spaces.transactions import write_transaction, writes

# A flag has its memory's id, so it must be looked for first.
QUEUES: list[Queue[Any]] = [FlagQueue(), MemoryQueue(), ChangeQueue(), SummaryQueue(), RelationQueue()]
SHAREABLE_QUEUES = [queue for queue in QUEUES if queue.author_field]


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


def list_all_entries(space: Space) -> list[InboxEntry]:
    page = list_entries(space, size=500)
    found = list(page)
    while page.has_more:
        page = list_entries(space, before=page.next_before, size=500)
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
    return _find_among([each for each in QUEUES if kind in ("", each.name)], space, item_id, pending=pending)


def _find_among(
    queues: list[Queue[Any]], space: Space, item_id: str | UUID, *, pending: bool
) -> tuple[Queue[Any], Any]:
    for queue in queues:
        rows = queue.pending(space) if pending else queue.rules.items(space)
        with suppress(NotFoundError):
            return queue, find(rows.annotate(review_revision=queue.rules.revision), item_id, queue.id_field)
    raise NotFoundError(_("That item is not waiting for review. It may have been decided already."))


def find_waiting(space: Space, item_id: str) -> tuple[Queue[Any], Any]:
    """A pending item. If another reviewer has decided it, the refusal says who, and how."""
    try:
        return find_item(space, item_id)
    except NotFoundError:
        with suppress(NotFoundError):
            queue, item = find_item(space, item_id, pending=False)
            gate.refuse_if_decided_by_another(queue.rules, item)
        raise


@dataclass(frozen=True)
class Outcome:
    decided: list[str]
    left: dict[str, str]  # the reason, by id
    receipts: list[str]
    errors: list[AppError] = field(default_factory=list)

    def leave(self, item_id: str, error: AppError) -> None:
        self.left[item_id] = str(error)
        self.errors.append(error)


def decide(
    space: Space,
    seen: Mapping[str, int | None],
    status: Status,
    *,
    actor: Actor = OWNER,
    outright: bool = False,
    in_bulk: bool = False,
    always: bool | None = None,
) -> Outcome:
    """Decide pending items, given by id with the revision that was read. `always` says whether they are standing.

    `outright` is for items that were named one by one, so it passes no hold `in_bulk`.
    Each commits by itself, so one that cannot be decided holds up neither the rest nor other writers.
    """
    outcome = Outcome([], {}, [])
    for item_id, revision in seen.items():
        try:
            with write_transaction(space):
                queue, item = find_waiting(space, item_id)
                undo_with = make_receipt(item_id, queue, item, status)
                gate.decide(
                    queue.rules,
                    item,
                    status,
                    actor=actor,
                    revision=revision,
                    outright=outright and not in_bulk,
                    in_bulk=in_bulk or len(seen) > 1,
                )
                if always is not None:
                    _apply_standing_tick(item, always, actor)
            outcome.decided.append(item_id)
            outcome.receipts.append(undo_with)
        except AppError as error:
            outcome.leave(item_id, error)
    return outcome


def share(space: Space, seen: Mapping[str, int | None], *, actor: Actor = OWNER) -> Outcome:
    """Hand private proposals to the reviewers. They are given as for `decide`."""
    outcome = Outcome([], {}, [])
    for item_id, revision in seen.items():
        try:
            queue, item = find_item(space, item_id)
            gate.share(queue.rules, item, actor=actor, revision=revision)
            outcome.decided.append(item_id)
        except AppError as error:
            outcome.leave(item_id, error)
    return outcome


def withdraw(space: Space, item_ids: Iterable[str], *, actor: Actor = OWNER) -> Outcome:
    """Take back proposals that the acting person shared."""
    outcome = Outcome([], {}, [])
    for item_id in item_ids:
        try:
            with write_transaction(space):
                _withdraw(*_find_among(SHAREABLE_QUEUES, space, item_id, pending=False), actor)
            outcome.decided.append(item_id)
        except AppError as error:
            outcome.leave(item_id, error)
    return outcome


def _withdraw(queue: Queue[Any], item: Any, actor: Actor) -> None:
    withdrawal.withdraw(queue.rules, item, actor=actor)
    excerpts.take_back(gate.read_again(queue.rules, item).record)


def _apply_standing_tick(item: object, always: bool, actor: Actor) -> None:
    if not isinstance(item, Memory):
        raise AppError(_("Only a confirmed memory can be standing."))
    standing.apply_tick(item, is_ticked=always, actor=actor)


def make_receipt(item_id: str | UUID, queue: Queue[Any], item: Any, status: Status) -> str:
    """Name a decision that is about to be made, so that `undo` undoes all of that one, and no later one."""
    is_shared_by_it = status == Status.ACCEPTED and queue.rules.awaits_sharing(item)
    return f"{item_id}@{queue.name}@{status}" + ("@shared" if is_shared_by_it else "")


@writes
def undo(space: Space, receipts: Iterable[str], *, made: str = "", actor: Actor = OWNER) -> None:
    """Undo decisions. A bare id in place of a receipt means the item's last.

    `made` is the change that one of them made of a memory, which is rejected if it still waits.
    """
    for item_id, kind, was, shared, *_rest in (f"{each}@@@".split("@") for each in receipts):
        queue, item = find_item(space, item_id, pending=False, kind=kind)
        gate.decide(queue.rules, item, Status.PENDING, actor=actor, was=was)
        if shared:
            _withdraw(queue, item, actor)
    if made:
        decide(space, {made: None}, Status.ARCHIVED, actor=actor)
