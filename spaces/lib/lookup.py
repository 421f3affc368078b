"""Finding one row by an id that a user or an agent gave."""

import re
from typing import TypeVar
from uuid import UUID

from django.db.models import Model, Q, QuerySet
from django.utils.translation import gettext as _

from spaces.lib.errors import AppError, NotFoundError

M = TypeVar("M", bound=Model)
ID_START = re.compile("[0-9a-fA-F]{8,31}")


def as_uuid(value: str | UUID) -> UUID | None:
    try:
        return UUID(str(value).strip())
    except ValueError:
        return None


def with_id(reference: str | UUID, field: str = "uuid") -> Q:
    """The condition that a row has this id, or one that starts with these eight or more characters."""
    text = str(reference).strip()
    if uuid := as_uuid(text):
        return Q(**{field: uuid})
    if not ID_START.fullmatch(start := text.replace("-", "")):
        return Q(pk__in=[])
    return Q(**{f"{field}__range": (UUID(start.ljust(32, "0")), UUID(start.ljust(32, "f")))})


def make_ref(uuid: UUID) -> str:
    """A start of an id that is short for an agent, and long enough to stay unambiguous among millions."""
    return str(uuid)[:13]


def find(rows: QuerySet[M], uuid: str | UUID, field: str = "uuid") -> M:
    """The row with this id or start of one. Malformed, unknown and other-space ids all get the same NotFoundError."""
    found = list(rows.filter(with_id(uuid, field))[:2])
    if len(found) > 1:
        raise AppError(_("More than one id starts like that. Give more of it."))
    if not found:
        raise NotFoundError(
            _("There is no such %(thing)s in this space. Check the id; it may have been deleted.")
            % {"thing": rows.model._meta.verbose_name}
        )
    return found[0]
