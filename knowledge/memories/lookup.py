"""Finds a memory by its id, or by what it says."""

from uuid import UUID

from django.utils.translation import gettext as _

from knowledge.memories import wikilinks
from knowledge.memories.wording import Wording, hash_wording
from knowledge.models import Memory
from spaces.lib.errors import NotFoundError
from spaces.lib.lookup import find
from spaces.models import Space


def get_memory(space: Space, memory_id: str | UUID) -> Memory:
    return find(Memory.objects.of(space), memory_id, "record__uuid")


def reload_memory(memory: Memory) -> Memory:
    """Read a memory again, since another process may have changed it."""
    return get_memory(memory.space, memory.record.uuid)


def get_wording(memory: Memory, revision: int) -> Wording:
    version = memory.drafts.filter(number=revision).first() or memory.record.versions.filter(number=revision).first()
    if not version:
        raise NotFoundError(_("This memory has no such version."))
    details = dict(version.details or {})
    return Wording(version.title, version.body, details.pop("kind"), details)


def find_same_memory(space: Space, wording: Wording) -> Memory | None:
    """The memory that says this, or was proposed so and has been edited or merged since: an agent must not undo that.

    The same lesson as another kind, or for another repository, is a different one.
    """
    for memory in [*_list_by_current_wording(space, wording), *Memory.objects.of(space).filter(digest=wording.digest)]:
        if not wording.extras or wording.reach in {get_wording(memory, n).reach for n in (1, memory.revision)}:
            return memory.survivor
    return None


def find_by_current_wording(space: Space, wording: Wording) -> Memory | None:
    return next((memory.survivor for memory in _list_by_current_wording(space, wording)), None)


def _list_by_current_wording(space: Space, wording: Wording) -> list[Memory]:
    namesakes = Memory.objects.of(space).filter(title_key=wikilinks.make_title_key(wording.title)).order_by("pk")
    return [memory for memory in namesakes if hash_wording(memory.title, memory.body) == wording.digest]
