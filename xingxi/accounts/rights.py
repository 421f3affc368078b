"""An administrator's choice of who may make spaces, and who may invite new people to the spaces that they own."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from spaces import people
from spaces.accounts import audit, roles
from spaces.lib.errors import AppError
from spaces.models import AuditEntry, Right
from spaces.transactions import write_transaction


def list_rights(user: User) -> list[Right]:
    granted = {grant.right for grant in user.grants.all()}
    return [right for right in Right if user.is_superuser or right in granted]


def change_rights(name: str, *, allowed: Collection[Right] = (), denied: Collection[Right] = ()) -> User:
    """Give a person some rights, and take others away. The spaces and accounts that they have made stay."""
    roles.require_administrator()
    with write_transaction(None):
        user = people.user_named(name)
        if user.is_superuser and denied:
            raise AppError(_("An administrator always has every right."))
        held = list_rights(user)
        for right in allowed:
            if right not in held:
                user.grants.get_or_create(right=right)
                audit.note(None, AuditEntry.Action.RIGHT_GRANTED, name=user.username, right=right)
        for right in denied:
            if right in held:
                user.grants.filter(right=right).delete()
                audit.note(None, AuditEntry.Action.RIGHT_REVOKED, name=user.username, right=right)
    return user
