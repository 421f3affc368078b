"""Filters by which a page offers only what its reader may do. The services still check."""

from django import template
from django.conf import settings
from django.db.models import Model

from spaces.accounts import roles
from spaces.lib import acting
from spaces.models import Right, Role, Space

register = template.Library()


@register.filter
def allows(space: Space, needed: str) -> bool:
    """Whether the person has a role in a space or, for "administrator", is one."""
    return roles.is_administrator() if needed == "administrator" else roles.may(space, Role(needed))


@register.filter
def is_granted(right: str) -> bool:
    return roles.has_right(Right(right))


@register.filter
def is_decidable(row: Model) -> bool:
    return roles.may_decide(row)


@register.filter
def is_someone_else(user_name: str) -> bool:
    return user_name not in ("", acting.person_name())


@register.simple_tag
def is_team_server() -> bool:
    return bool(settings.PUBLIC_URL)
