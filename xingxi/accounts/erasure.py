"""Erases someone who has left. Their name goes last, so that an erasure that was cut off can be run again."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from spaces import people
from spaces.accounts import audit, members, roles
from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.models import AuditEntry, Erasure, Space
from spaces.transactions import write_transaction
from xingxi.accounts import links, private_data, stored_names


@dataclass(frozen=True)
class Erased:
    name: str
    placeholder: str
    ownerless: list[Space]  # that had no other owner


def erase(name: str) -> Erased:
    """Delete a disabled person's private data, and put a placeholder wherever their name was stored."""
    roles.require_administrator()
    user = _find_disabled(name)
    # It holds a space, which no account's name can.
    placeholder = _("former member %(number)s") % {"number": user.pk}
    with acting.unrestricted():
        ownerless = _leave_spaces(user)
        for space in Space.objects.all():
            private_data.delete_all(space, user)
        with write_transaction(None):
            _find_disabled(name)  # Another administrator may have enabled or erased them meanwhile.
            stored_names.replace_everywhere(user, placeholder)
            _close_account(user, placeholder)
    return Erased(user.username, placeholder, ownerless)


def _find_disabled(name: str) -> User:
    user = people.user_named(name)
    if user.is_active:
        raise AppError(_("Only a disabled account can be erased. Disable “%(name)s” first.") % {"name": user.username})
    return user


def _leave_spaces(user: User) -> list[Space]:
    """Remove a person from their spaces, and return those that are left with no owner."""
    ownerless = []
    for member in user.memberships.filter(space__is_deleted=False).select_related("space"):
        if members.is_last_owner(member):
            ownerless.append(member.space)
        members.end_membership(member)
    return ownerless


def _close_account(user: User, placeholder: str) -> None:
    closed = User(pk=user.pk, username=placeholder, is_active=False, is_superuser=user.is_superuser)
    closed.set_unusable_password()
    closed.save()
    closed.grants.all().delete()
    links.revoke(closed)
    Erasure.objects.create(user=closed)
    audit.note(None, AuditEntry.Action.ACCOUNT_ERASED, name=placeholder)
