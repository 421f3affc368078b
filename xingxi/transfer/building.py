"""A new space is filled while it is hidden and nobody's, and is then given to whoever imports it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.contrib.auth.models import User

from knowledge.memories import sharing
from spaces.accounts import audit
from spaces.lib import acting
from spaces.models import AuditEntry, Space
from spaces.services import unfinished_space
from xingxi.accounts import adoption, stored_names


@contextmanager
def build_hidden_space(space: Space) -> Iterator[set[int]]:
    """Yields a set for the keys of the records that are known to have been private."""
    private: set[int] = set()
    with unfinished_space(space, finish=partial(_hand_over, space, private)), acting.acting_as(None):
        yield private


def _hand_over(space: Space, private: set[int]) -> None:
    with acting.unrestricted():
        stored_names.mark_as_imported(space)
    audit.note(space, AuditEntry.Action.SPACE_IMPORTED, item=space.uuid)
    if importer := acting.person_id():
        adoption.adopt(space, User.objects.get(pk=importer), private)
    # A private proposal has no number, and needs one where there are no accounts to keep it private.
    for memory in space.memories.filter(number=None, private_to=None).order_by("pk"):
        memory.number = sharing.find_next_number(space)
        memory.save(update_fields=["number"])
        sharing.sync_links(memory)
