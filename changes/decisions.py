"""What confirming, archiving and undoing mean for a change."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from changes.copies.offers import find_ticked
from changes.coverage.covers import (
    cover,
    cover_restated,
    find_retired_memories,
    find_superseded,
    find_unseen_quotes,
    get_target,
    hand_down,
    index_old_wording,
)
from changes.coverage.passages import needs_choice
from changes.coverage.titles import retitle
from changes.models import Change
from changes.signals import change_confirmed
from changes.state import states
from spaces import quotes
from spaces.accounts import audit, roles
from spaces.lib import acting
from spaces.lib.errors import AppError, StaleError
from spaces.models import Event, Record, Role, Space, Status
from spaces.models.actor import Actor
from spaces.review.gate import ReviewRules
from spaces.text import records
from spaces.transactions import after_write


class ChangeRules(ReviewRules[Change]):
    # A change's own text is never edited, but the statement that it is read beside can be.
    revision = F("target__record__current__number")

    def items(self, space: Space) -> QuerySet[Change]:
        return states.list_changes(space)

    def build_event(self, item: Change) -> Event:
        return Event(kind=Event.Kind.CHANGE, version=item.record.current)

    def is_private(self, item: Change) -> bool:
        return item.awaits_sharing or (item.is_private and not _list_shared_memories(item).exists())

    def awaits_sharing(self, item: Change) -> bool:
        return item.awaits_sharing

    def share(self, item: Change) -> None:
        share(item)

    def withdraw(self, item: Change) -> None:
        records.set_private_to(item.record, acting.person_id())
        index_old_wording(item)

    def bulk_hold_reason(self, item: Change) -> str:
        if item.status == Status.PENDING and needs_choice(item):
            return _("It would retire all of a statement that says several things. Choose the part on its card.")
        return ""

    def apply(self, item: Change, status: Status, actor: Actor) -> bool:
        if status == Status.PENDING:
            return _undo_last_decision(item)
        if item.status == status and not item.needs_decision:
            return False
        if status == Status.ACCEPTED:
            _check_can_confirm(item)
            item.target = item.target.record.current
            item.has_started |= item.effective_at <= timezone.now()
            _cover_default_copies(item)
            _cover_what_follows(item)
            after_write(lambda: change_confirmed.send(Change, change=item))
        elif item.status == Status.ACCEPTED:
            hand_down(item)
        item.status_before = item.status
        _save_status(item, status, needs_decision=False)
        return True


CHANGE_RULES = ChangeRules()


def _list_shared_memories(change: Change) -> QuerySet[Record]:
    return Record.objects.filter(covers__change=change, kind=Record.Kind.MEMORY, private_to=None)


@contextmanager
def audit_retired_memories(change: Change) -> Iterator[None]:
    """Audit the shared memories that the block retires or brings back by a private change, which has no entry."""

    def list_retired() -> set[UUID]:
        is_in_force = change.is_private and change.status == Status.ACCEPTED
        return set(_list_shared_memories(change).values_list("uuid", flat=True) if is_in_force else ())

    before = list_retired()
    yield
    for memory in before ^ list_retired():
        action = Event.Action.ARCHIVED if memory in before else Event.Action.CONFIRMED
        audit.note(change.space, action, kind=Event.Kind.CHANGE, item=memory)


def check_may_decide(change: Change, actor: Actor) -> None:
    roles.check_by_hand(actor)
    if not CHANGE_RULES.is_private(change):
        roles.require(change, Role.REVIEWER)


def share(change: Change) -> None:
    """Make a change the space's. It then rests on an excerpt of its evidence."""
    records.set_private_to(change.record, None)
    quotes.replace_with_excerpts(change.record)
    if citation := change.record.citations.select_related("version__record").first():
        change.evidence = citation.version.record
        change.save(update_fields=["evidence"])
    index_old_wording(change)


def _cover_default_copies(change: Change) -> None:
    """Cover what a change's card would have ticked, unless the owner chose, so that every door has one effect."""
    if not change.are_copies_chosen and change.status != Status.ACCEPTED:
        cover(change, find_ticked(change))
    change.are_copies_chosen = True


def _cover_what_follows(change: Change) -> None:
    """Cover the targets of the changes that a confirmed one supersedes, and the words that its reviewer cannot see.

    Those are the passages of others' conversations that its memories quote. A private change reaches only its author's.
    """
    cover_restated(change)
    target = get_target(change)
    if change.is_private:
        cover(change, [each for each in find_superseded(target) if each.record.private_to_id])
        return
    with acting.unrestricted():
        cover(change, [*find_superseded(target), *find_unseen_quotes(change, find_retired_memories(change))])


def _check_can_confirm(change: Change) -> None:
    """Refuse a change that cannot come into force. One that is in force can always be kept so."""
    if change.status == Status.ACCEPTED:
        return
    if change.evidence_id is None:
        raise AppError(_("This change's evidence was deleted. Archive it, and write a new one."))
    if states.is_stale(change):
        raise StaleError(_("The target was edited after this change was written. Carry it over, or archive it."))
    if states.is_hidden(change):
        raise AppError(_("Recall is off for that conversation. Switch it on first."))


def _undo_last_decision(change: Change) -> bool:
    """Put a change back as it was before its last decision, and return whether there was one to undo."""
    if change.needs_decision:
        return False
    if change.status_before == Status.ACCEPTED:
        needs_decision = not change.evidence_id or states.is_stale(change)
        if change.status == Status.ACCEPTED and not needs_decision:
            return False
        _save_status(change, Status.ACCEPTED, needs_decision=needs_decision)
    else:
        _save_status(change, Status.PENDING, needs_decision=True)
    return True


def _save_status(change: Change, status: Status, *, needs_decision: bool) -> None:
    with audit_retired_memories(change):
        change.status = status
    change.needs_decision = needs_decision
    change.save()
    records.set_live(change.record, status == Status.ACCEPTED)
    retitle(change)
