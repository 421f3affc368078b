"""Decides, shares and withdraws the inbox's items, and undoes decisions."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from knowledge.memories import standing
from knowledge.models import Memory
from knowledge.sources import excerpts
from spaces.lib.errors import AppError, NotFoundError
from spaces.models import Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.review import gate, withdrawal
from spaces.review.queues import Queue
from spaces.transactions import write_transaction, writes
from xingxi.review.inbox import QUEUES, find_in_queues, find_item

SHAREABLE_QUEUES = [queue for queue in QUEUES if queue.author_field]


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
                queue, item = _find_waiting(space, item_id)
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
                _withdraw(*find_in_queues(SHAREABLE_QUEUES, space, item_id, pending=False), actor)
            outcome.decided.append(item_id)
        except AppError as error:
            outcome.leave(item_id, error)
    return outcome


@writes
def undo(space: Space, receipts: Iterable[str], *, made: str = "", actor: Actor = OWNER) -> None:
    """Undo decisions. A bare id in place of a receipt means the item's last.

    `made` is the change that one of them made of a memory, which is rejected if it still waits.
    """
    for item_id, kind, was, shared, *_rest in (f"{each}@@@".split("@") for each in receipts):
        queue, item = find_item(space, item_id, pending=False, kind=kind)
        if was:
            gate.refuse_if_decided_by_another(queue.rules, item)
        gate.decide(queue.rules, item, Status.PENDING, actor=actor, was=was)
        if shared:
            _withdraw(queue, item, actor)
    if made:
        decide(space, {made: None}, Status.ARCHIVED, actor=actor)


def make_receipt(item_id: str | UUID, queue: Queue[Any], item: Any, status: Status) -> str:
    """Name a decision that is about to be made, so that `undo` undoes all of that one, and no later one."""
    is_shared_by_it = status == Status.ACCEPTED and queue.rules.awaits_sharing(item)
    return f"{item_id}@{queue.name}@{status}" + ("@shared" if is_shared_by_it else "")


def _find_waiting(space: Space, item_id: str) -> tuple[Queue[Any], Any]:
    """A pending item. If another reviewer has decided it, the refusal says who, and how."""
    try:
        return find_item(space, item_id)
    except NotFoundError:
        with suppress(NotFoundError):
            queue, item = find_item(space, item_id, pending=False)
            gate.refuse_if_decided_by_another(queue.rules, item)
        raise


def _withdraw(queue: Queue[Any], item: Any, actor: Actor) -> None:
    withdrawal.withdraw(queue.rules, item, actor=actor)
    excerpts.take_back(gate.read_again(queue.rules, item).record)


def _apply_standing_tick(item: object, always: bool, actor: Actor) -> None:
    if not isinstance(item, Memory):
        raise AppError(_("Only a confirmed memory can be standing."))
    standing.apply_tick(item, is_ticked=always, actor=actor)
