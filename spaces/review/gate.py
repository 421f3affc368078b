"""The one gate. Every confirmation, rejection and undoing, from any page, command or program, goes through `decide`."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.db.models.expressions import Combinable
from django.utils.translation import gettext as _

from spaces.accounts import audit, roles
from spaces.lib import acting
from spaces.lib.errors import AppError, NotFoundError, StaleError
from spaces.models import Event, Role, Space, Status
from spaces.models.actor import Actor
from spaces.transactions import write_transaction

M = TypeVar("M", bound=Model)
ACTIONS = {
    Status.ACCEPTED: Event.Action.CONFIRMED,
    Status.ARCHIVED: Event.Action.ARCHIVED,
    Status.PENDING: Event.Action.REOPENED,
}


class ReviewRules(ABC, Generic[M]):
    """What a decision means for one kind of item. Only the gate applies them."""

    # A number that grows whenever what a reviewer reads of the item changes.
    revision: ClassVar[Combinable]

    @abstractmethod
    def items(self, space: Space) -> QuerySet[M]:
        """The space's items of this kind, decided or not."""

    @abstractmethod
    def apply(self, item: M, status: Status, actor: Actor) -> bool:
        """Carry out a decision, and return whether it changed anything. PENDING undoes the last one."""

    @abstractmethod
    def build_event(self, item: M) -> Event:
        """An unsaved event that names the item."""

    def get_status(self, item: M) -> str:
        return str(item.serializable_value("status"))

    def is_private(self, item: M) -> bool:
        """Whether the item concerns only its author, who then decides it in any role."""
        return False

    def awaits_sharing(self, item: M) -> bool:
        """Whether the item is meant for the space, but quotes private text, so that only its author sees it yet."""
        return False

    def share(self, item: M) -> None:
        """Let the space see an item that awaits sharing."""
        raise NotImplementedError

    def withdraw(self, item: M) -> None:
        """Make a pending item that the acting person shared theirs alone again."""
        raise NotImplementedError

    def hold_reason(self, item: M) -> str:
        """Why the item must not be confirmed with one key, or "" if it may."""
        return ""

    def bulk_hold_reason(self, item: M) -> str:
        """Why the item must be confirmed by itself, even by the `review` command, or "" if it need not."""
        return ""


def decide(
    rules: ReviewRules[M],
    item: M,
    status: Status,
    *,
    actor: Actor,
    revision: int | None = None,
    was: str | None = None,
    outright: bool = False,
    in_bulk: bool = False,
    action: Event.Action | None = None,
) -> M:
    """Give an item a status, record who decided, and return the item as it now is.

    `revision` and `was` are the text and the status that the actor saw, and either one out of date is refused.
    `outright` passes a hold, and is for an item's editor, the `review` command and programs. Deciding the same again
    changes nothing.
    """
    roles.check_by_hand(actor)
    with write_transaction(item):
        current = read_again(rules, item)
        is_shared_by_it = status == Status.ACCEPTED and rules.awaits_sharing(current)
        if is_shared_by_it or not rules.is_private(current):
            roles.require(item, Role.REVIEWER)
        check_revision(revision, current.review_revision)
        if was and rules.get_status(current) != was:
            refuse_if_decided_by_another(rules, current)
            if rules.get_status(current) != status:
                raise StaleError(_("This was decided elsewhere in the meantime. Reload the page."))
        if is_shared_by_it:
            if in_bulk:
                raise AppError(_("What quotes a private conversation must be shared first, or confirmed by itself."))
            share(rules, current, actor=actor)
            current = read_again(rules, item)
        if status == Status.ACCEPTED and not outright and (reason := rules.hold_reason(current)):
            raise AppError(reason)
        if status == Status.ACCEPTED and in_bulk and (reason := rules.bulk_hold_reason(current)):
            raise AppError(reason)
        if rules.apply(current, Status(status), actor):
            log(rules, current, action or ACTIONS[status], actor)
    decided: M = current
    return decided


def share(rules: ReviewRules[M], item: M, *, actor: Actor, revision: int | None = None) -> None:
    """Hand a private proposal to the space's reviewers, with its quotes and nothing around them."""
    roles.check_by_hand(actor)
    with write_transaction(item):
        roles.require(item, Role.CONTRIBUTOR)
        current = read_again(rules, item)
        check_revision(revision, current.review_revision)
        if rules.awaits_sharing(current):
            rules.share(current)
            log(rules, read_again(rules, item), Event.Action.SHARED, actor)
        elif rules.is_private(current):
            raise AppError(_("This is about your own conversation, so it stays private. Confirm it yourself."))


def read_again(rules: ReviewRules[Any], item: Any) -> Any:
    if not (current := rules.items(item.space).annotate(review_revision=rules.revision).filter(pk=item.pk).first()):
        raise NotFoundError(_("That item has been deleted."))
    return current


def log(rules: ReviewRules[Any], item: Any, action: Event.Action, actor: Actor) -> None:
    event = rules.build_event(item)
    event.space = item.space
    event.action = action
    event.actor = actor
    event.save()
    audit.note_event(event)


def refuse_if_decided_by_another(rules: ReviewRules[M], item: M) -> None:
    """Tell the second of two reviewers what the first did."""
    named = rules.build_event(item)
    last = Event.objects.filter(kind=named.kind, version=named.version, other=named.other).last()
    if last and last.user_name not in ("", acting.person_name()):
        message = _("%(name)s decided this first: %(decision)s. Reload the page.")
        raise StaleError(message % {"name": last.user_name, "decision": last.get_action_display()})


def check_revision(seen: int | None, current: int) -> None:
    """Refuse to act on text that has been edited since it was read."""
    if seen not in (None, current):
        message = _("This has changed since you read it, and is now at revision %(number)s. Load it again first.")
        raise StaleError(message % {"number": current})
