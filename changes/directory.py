"""The list of changes."""

from django.db.models import QuerySet

from changes.models import Change
from changes.standing import changes_in
from spaces.models import Space, Status


def directory(space: Space, status: str) -> QuerySet[Change]:
    """`status` is a stored one, "unavailable", or anything else for all."""
    if status == Change.State.UNAVAILABLE:
        return changes_in(space).filter(evidence=None).exclude(status=Status.ARCHIVED)
    return changes_in(space).filter(status=status) if status in Status.values else changes_in(space)
