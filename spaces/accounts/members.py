"""Who belongs to a space, and as what."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from spaces.accounts import audit, roles
from spaces.lib import acting
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.shell import command
from spaces.models import AuditEntry, Membership, Role, Space
from spaces.transactions import writes

Action = AuditEntry.Action


def list_members(space: Space) -> QuerySet[Membership]:
    return space.memberships.select_related("user").order_by("user__username")


def add_first_owner(space: Space, user_id: int) -> None:
    """Give a space its first owner. The caller holds the transaction."""
    space.has_members = True
    space.save(update_fields=["has_members"])
    first = space.memberships.create(user_id=user_id, role=Role.OWNER)
    audit.note(space, Action.MEMBER_ADDED, name=first.user.username, role=first.role)


def find_role(space: Space, user: User) -> Role | None:
    member = space.memberships.filter(user=user).first()
    return Role(member.role) if member else None


@writes
def add(space: Space, user: User, role: Role) -> Membership:
    """Add someone who is not a member yet."""
    roles.require(space, Role.OWNER)
    if held := find_role(space, user):
        message = _("“%(name)s” is already a member, as %(role)s. To change that, use their row in the list.")
        raise AppError(message % {"name": user.username, "role": held.label})
    return set_role(space, user, role)


@writes
def set_role(space: Space, user: User, role: Role) -> Membership:
    """Add a member, or change their role."""
    roles.require(space, Role.OWNER)
    if not Space.objects.filter(pk=space.pk, has_members=True).exists():  # It may have been adopted since it was read.
        message = _("This space needs an owner first. Run `%(command)s`.")
        raise AppError(message % {"command": command("user", "add", "NAME", "--admin")})
    member = space.memberships.filter(user=user).first() or Membership(space=space, user=user)
    if member.role != role:
        _check_keeps_an_owner(member)
        action = Action.ROLE_CHANGED if member.pk else Action.MEMBER_ADDED
        audit.note(space, action, name=user.username, role=role, earlier_role=member.role)
        member.role = role
        member.save()
    return member


@writes
def remove(space: Space, user: User) -> None:
    """Remove a member, and with that their keys. Anyone may leave. Their conversations stay, seen by nobody."""
    if user.pk != acting.person_id():
        roles.require(space, Role.OWNER)
    if not (member := space.memberships.filter(user=user).first()):
        raise NotFoundError(_("“%(name)s” is not a member of this space.") % {"name": user.username})
    _check_keeps_an_owner(member)
    end_membership(member)


@writes
def end_membership(member: Membership) -> None:
    """Remove a member with no check of who asks, or of whether the space keeps an owner."""
    space = member.space
    user = member.user
    audit.note(space, Action.MEMBER_REMOVED, name=user.username, earlier_role=member.role)
    member.delete()
    with acting.unrestricted():
        for key in (keys := space.agent_keys.filter(private_to=user)):
            audit.note(space, Action.KEY_REVOKED, item=key.uuid, name=key.name)
        keys.delete()
        space.synced_folders.filter(private_to=user).delete()


def _check_keeps_an_owner(leaving: Membership) -> None:
    if is_last_owner(leaving):
        raise AppError(_("A space must keep an owner. Make someone else one first."))


def is_last_owner(member: Membership) -> bool:
    others = member.space.memberships.filter(role=Role.OWNER, user__is_active=True).exclude(pk=member.pk)
    return member.role == Role.OWNER and not others.exists()
