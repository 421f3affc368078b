"""Whoever shared a proposal can take it back, until someone else has decided it."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from spaces.accounts import roles
from spaces.lib import acting
from spaces.lib.errors import AppError, ForbiddenError
from spaces.models import Event, Status
from spaces.models.actor import Actor
from spaces.review import gate
from spaces.review.gate import M, ReviewRules
from spaces.transactions import write_transaction

DECISIONS = (Event.Action.CONFIRMED, Event.Action.ARCHIVED, Event.Action.MERGED)


def may_withdraw(rules: ReviewRules[M], item: M) -> bool:
    return _is_shared_by_person(rules, item) and not _find_others_decision(rules, item)


def withdraw(rules: ReviewRules[M], item: M, *, actor: Actor) -> None:
    """Make an item private again, undoing its author's own decision of it. That needs no role, if there was none."""
    roles.check_by_hand(actor)
    with write_transaction(item):
        current = gate.read_again(rules, item)
        if rules.awaits_sharing(current):
            return
        if not _is_shared_by_person(rules, current):
            raise ForbiddenError(_("Only the member who shared this can withdraw it."))
        if decision := _find_others_decision(rules, current):
            message = _("This can no longer be withdrawn, since %(name)s has decided it: %(decision)s.")
            raise AppError(message % {"name": decision.user_name, "decision": decision.get_action_display()})
        if rules.get_status(current) != Status.PENDING:
            current = gate.decide(rules, current, Status.PENDING, actor=actor)
        if rules.get_status(current) != Status.PENDING:
            raise AppError(_("This can no longer be withdrawn, since it has been in force."))
        gate.log(rules, current, Event.Action.WITHDRAWN, actor)  # While it is shared, so that the audit has it.
        rules.withdraw(current)


def _is_shared_by_person(rules: ReviewRules[M], item: M) -> bool:
    if not acting.person() or rules.is_private(item):
        return False
    sharing = _list_events(rules, item).filter(action=Event.Action.SHARED).last()
    return bool(sharing and sharing.user_name == acting.person_name())


def _find_others_decision(rules: ReviewRules[M], item: M) -> Event | None:
    """Return someone else's decision of an item, unless it has been undone."""
    if rules.get_status(item) == Status.PENDING:
        return None
    events = _list_events(rules, item)
    if reopening := events.filter(action=Event.Action.REOPENED).last():
        events = events.filter(pk__gt=reopening.pk)
    return events.filter(action__in=DECISIONS).exclude(user_name=acting.person_name()).last()


def _list_events(rules: ReviewRules[Any], item: Any) -> QuerySet[Event]:
    named = rules.build_event(item)
    return Event.objects.filter(kind=named.kind, version__record=named.version.record_id).order_by("pk")
