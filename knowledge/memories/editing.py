"""Edits a memory. Each edit is a new version, and a stale one is refused."""

from django.utils.translation import gettext as _

from changes.services import after_edit
from knowledge.memories.decisions import MEMORY_RULES, accept
from knowledge.memories.lookup import reload_memory
from knowledge.memories.revising import revise
from knowledge.memories.tags import tag_edit
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from spaces.accounts import roles
from spaces.lib.errors import StaleError
from spaces.models import Status
from spaces.models.actor import OWNER, Actor
from spaces.review import gate
from spaces.transactions import writes


@writes
def edit(
    memory: Memory, wording: Wording, base_revision: int, *, settles: bool | None = None, actor: Actor = OWNER
) -> Memory:
    """Save a new version of a memory. `settles` says whether the edit settles the changes that cover it."""
    memory = reload_memory(memory)
    roles.check_may_decide(actor, memory)
    wording = tag_edit(memory, wording.checked())
    if memory.merged_into:
        raise StaleError(_("Nothing was saved, because this memory has been merged into another."))
    if memory.revision != base_revision:
        raise StaleError(_("This memory was edited elsewhere since you opened it. Compare, then save again."))
    if (wording.title, wording.body, wording.details) == (memory.title, memory.body, memory.details):
        if settles:
            after_edit(memory.record, settles, actor=actor)
        return memory
    old_body = memory.body
    revise(memory, wording, actor)
    after_edit(memory.record, settles, before=old_body, actor=actor)
    return memory


@writes
def edit_and_accept(
    memory: Memory, wording: Wording, base_revision: int, *, settles: bool | None, actor: Actor
) -> Memory:
    return accept(edit(memory, wording, base_revision, settles=settles, actor=actor), actor=actor, was=Status.PENDING)


@writes
def edit_and_share(
    memory: Memory, wording: Wording, base_revision: int, *, settles: bool | None, actor: Actor
) -> Memory:
    gate.share(MEMORY_RULES, edit(memory, wording, base_revision, settles=settles, actor=actor), actor=actor)
    return reload_memory(memory)
