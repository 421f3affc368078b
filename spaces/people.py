"""Finds the person that a door should act as."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from spaces.db import sql
from spaces.lib.acting import Person
from spaces.lib.errors import ForbiddenError, NotFoundError

__all__ = ["find_user", "folded", "for_command", "list_users", "to_person", "user_named", "with_id"]

_FIRST_ADMINISTRATOR = "SELECT id, username, is_active FROM auth_user WHERE is_superuser ORDER BY id LIMIT 1"
_ACTIVE = "SELECT username, is_superuser FROM auth_user WHERE id = %(id)s AND is_active"


def to_person(user: User) -> Person:
    return Person(user.pk, user.username, user.is_superuser)


def folded(name: str) -> str:
    return User.normalize_username(name.strip()).casefold()


def list_users() -> QuerySet[User]:
    """Every account but the erased."""
    return User.objects.filter(erasure=None)


def find_user(name: str) -> User | None:
    """Names are alike whatever their case. They are compared here, since SQLite folds only ASCII."""
    wanted = folded(name)
    keys = [key for key, each in list_users().values_list("pk", "username") if folded(each) == wanted]
    return User.objects.filter(pk__in=keys).first()


def user_named(name: str) -> User:
    if not (user := find_user(name)):
        raise NotFoundError(_("There is no account named “%(name)s”.") % {"name": name})
    return user


def with_id(user_id: int | None) -> Person | None:
    """The person who left some work behind, or nobody if it was done without accounts."""
    if user_id is None:
        return None
    if not (rows := sql.fetch(_ACTIVE, id=user_id)):
        raise ForbiddenError(_("That account is disabled."))
    name, is_administrator = rows[0]
    return Person(user_id, name, bool(is_administrator))


def for_command(name: str | None = None) -> Person | None:
    """The named person, or else the first administrator. Until there is one, it is nobody.

    A second administrator never stands in for a disabled first, or the first's agents would read their conversations.
    """
    if name:
        return with_id(user_named(name).pk)
    for user_id, username, is_active in sql.fetch(_FIRST_ADMINISTRATOR):
        if not is_active:
            raise ForbiddenError(_("The first administrator's account is disabled. Name another with --user."))
        return Person(user_id, username, is_administrator=True)
    return None
