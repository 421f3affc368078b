"""What the acting person may do in a space, and on the server. Without accounts, they may do everything."""

from django.db.models import Model
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from spaces.db import sql
from spaces.lib import acting
from spaces.lib.errors import ForbiddenError
from spaces.models import Grant, Right, Role
from spaces.models.actor import Actor
from spaces.transactions import space_key

_ROLE = "SELECT role FROM spaces_membership WHERE space_id = %(space)s AND user_id = %(person)s"
REFUSALS = {
    Role.READER: gettext_lazy("Only a member of this space can do that."),
    Role.CONTRIBUTOR: gettext_lazy("A reader cannot add, propose or use the model. Ask an owner of this space."),
    Role.REVIEWER: gettext_lazy("Only a reviewer or an owner of this space can decide, edit or delete that."),
    Role.OWNER: gettext_lazy("Only an owner of this space can do that."),
}
MISSING_RIGHTS = {
    Right.SPACES: gettext_lazy("You cannot make spaces on this server. An administrator can allow it, under Accounts."),
    Right.INVITE: gettext_lazy("You cannot invite new people. Ask an administrator for an account, and then add it."),
}


def _get_role(subject: Model) -> Role | None:
    """The role in a space, given as itself or as one of its rows. It is read afresh, so a new one holds at once."""
    if not acting.person() or acting.is_unrestricted():
        return Role.OWNER
    rows = sql.fetch(_ROLE, space=space_key(subject), person=acting.person_id())
    return Role(rows[0][0]) if rows else None


def may(subject: Model, needed: Role) -> bool:
    return bool((role := _get_role(subject)) and role.includes(needed))


def require(subject: Model, needed: Role) -> None:
    if not may(subject, needed):
        raise ForbiddenError(str(REFUSALS[needed]))


def is_administrator() -> bool:
    return not (person := acting.person()) or person.is_administrator


def require_administrator() -> None:
    if not is_administrator():
        raise ForbiddenError(_("Only an administrator of this server can do that."))


def has_right(right: Right) -> bool:
    return is_administrator() or Grant.objects.filter(user=acting.PERSON, right=right).exists()


def require_right(right: Right) -> None:
    if not has_right(right):
        raise ForbiddenError(str(MISSING_RIGHTS[right]))


def check_by_hand(actor: Actor) -> None:
    """Refuse all but a person: agents, models and imports only propose."""
    if actor.kind != Actor.Kind.OWNER:
        raise ForbiddenError(_("Only a person can confirm, reject or edit. An agent can propose."))


def check_may_decide(actor: Actor, subject: Model) -> None:
    """Refuse all but a reviewer or, for a private row, its author."""
    check_by_hand(actor)
    if not may_decide(subject):
        raise ForbiddenError(str(REFUSALS[Role.REVIEWER]))


def may_decide(subject: Model) -> bool:
    author = getattr(subject, "private_to_id", None)
    return bool(author and acting.may_see(author)) or may(subject, Role.REVIEWER)
