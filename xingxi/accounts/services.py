"""Adding, inviting, disabling and enabling accounts."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Lower
from django.utils.translation import gettext as _

from spaces import people
from spaces.accounts import audit, members, roles
from spaces.lib import acting, limits, validation
from spaces.lib.errors import AppError, ForbiddenError
from spaces.lib.shell import command
from spaces.models import AuditEntry, Membership, Right, Role, Space
from spaces.transactions import write_transaction
from xingxi.accounts import adoption, links
from xingxi.accounts.links import Invitation

Action = AuditEntry.Action


def list_accounts() -> QuerySet[User]:
    """Every account, with `invited_by`. An owner may have invited others, whom their leaving concerns too."""
    roles.require_administrator()
    added = AuditEntry.objects.filter(space=None, action=Action.ACCOUNT_ADDED, name=OuterRef("username"))
    accounts = people.list_users().annotate(invited_by=Subquery(added.values("user_name")[:1]))
    return accounts.prefetch_related("grants").order_by(Lower("username"))


def _list_administrators() -> QuerySet[User]:
    return User.objects.filter(is_superuser=True, is_active=True).order_by("pk")


def choose_administrator() -> acting.Person | None:
    """Whom a command that manages people is put down to. It reads nothing private, so any may stand in."""
    return people.to_person(user) if (user := _list_administrators().first()) else None


def list_first_steps() -> list[str]:
    """What whoever starts a team server has yet to do, as lines for their terminal."""
    if _list_administrators().exists():
        return []
    return [f"There is no administrator yet. Make one with: {command('user', 'add', 'NAME', '--admin')}"]


def add(name: str, *, is_administrator: bool = False) -> Invitation:
    """Make an account. The first administrator is given the spaces and conversations from before accounts."""
    roles.require_administrator()
    with write_transaction(None):
        user = _create(name, is_administrator=is_administrator)
        invitation = Invitation(user.username, links.issue(user))
    if is_administrator:
        adoption.adopt_remaining()
    return invitation


def invite(space: Space, name: str, role: Role) -> Invitation:
    """Make an account for a new member. A link to an existing one would let an owner read its conversations."""
    roles.require(space, Role.OWNER)
    roles.require_right(Right.INVITE)
    with write_transaction(None):
        user = _create(name, is_administrator=False)
        members.set_role(space, user, role)
        return Invitation(user.username, links.issue(user))


def list_invitees(space: Space) -> QuerySet[User]:
    """The members who have set no password, and for whom the acting person may make a link.

    A link opens the whole account. So an owner gets one only for their own invitee, who reaches no more than they do.
    """
    if not (roles.may(space, Role.OWNER) and roles.has_right(Right.INVITE)):
        return User.objects.none()
    waiting = User.objects.filter(
        memberships__space=space, is_active=True, password__startswith=UNUSABLE_PASSWORD_PREFIX
    )
    if roles.is_administrator():
        return waiting
    owned = Membership.objects.filter(user=acting.PERSON, role=Role.OWNER).values("space")
    elsewhere = Membership.objects.exclude(space__in=owned).values("user")
    return waiting.filter(pk__in=links.list_own().values("user"), grants=None).exclude(pk__in=elsewhere)


def invite_again(space: Space, name: str) -> Invitation:
    """Replace the link of an invitation that was lost, or has expired."""
    roles.require(space, Role.OWNER)
    with write_transaction(None):
        user = people.user_named(name)
        if not list_invitees(space).contains(user):
            raise ForbiddenError(_("Only an administrator can make a new link for that account."))
        return _replace_link(user)


def _create(name: str, *, is_administrator: bool) -> User:
    name = validation.check_text(User.normalize_username(name.strip()), _("The name"), limits.USER_NAME)
    try:
        User.username_validator(name)
    except ValidationError as error:
        raise AppError(_("A name can hold letters, digits and @ . + - _ but no spaces.")) from error
    if taken := people.find_user(name):
        raise AppError(_("There is already an account named “%(name)s”.") % {"name": taken.username})
    user = User.objects.create(username=name, password=make_password(None), is_superuser=is_administrator)
    # Before the first administrator, there is nobody else to put it down to.
    with acting.acting_as(acting.person() or people.to_person(user)):
        audit.note(None, Action.ACCOUNT_ADDED, name=name)
    return user


def make_link(name: str) -> Invitation:
    """A link that mends a lost password. The old password works until the link is used."""
    roles.require_administrator()
    with write_transaction(None):
        if not (user := people.user_named(name)).is_active:
            raise AppError(_("That account is disabled. Enable it first."))
        return _replace_link(user)


def _replace_link(user: User) -> Invitation:
    audit.note(None, Action.LINK_MADE, name=user.username)
    return Invitation(user.username, links.issue(user))


def disable(name: str) -> User:
    """Shut a person out. Their sessions and link end for good; their keys work again if they are enabled."""
    roles.require_administrator()
    with write_transaction(None):
        user = people.user_named(name)
        if list(_list_administrators()[:2]) == [user]:
            raise AppError(_("The last administrator cannot be disabled. Add another first."))
        _set_active(user, is_active=False)
        links.revoke(user)
        _end_sessions(user)
    return user


def enable(name: str) -> User:
    roles.require_administrator()
    with write_transaction(None):
        _set_active(user := people.user_named(name), is_active=True)
    return user


def _set_active(user: User, *, is_active: bool) -> None:
    if user.is_active != is_active:
        user.is_active = is_active
        user.save(update_fields=["is_active"])
        audit.note(None, Action.ACCOUNT_ENABLED if is_active else Action.ACCOUNT_DISABLED, name=user.username)


def _end_sessions(user: User) -> None:
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
