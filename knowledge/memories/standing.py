"""Standing memories: those that are given whatever the subject, everywhere or in one repository."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from changes.state.states import ChangeState, find_current_changes
from knowledge.memories.lookup import reload_memory
from knowledge.models import Memory, Merge
from spaces.accounts import roles
from spaces.lib import limits, repositories, validation
from spaces.lib.errors import AppError
from spaces.models import Event, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.review.gate import check_revision
from spaces.text import records
from spaces.transactions import writes


@dataclass(frozen=True)
class Standing:
    """The standing memories in scope that still hold, and the changes that take the place of the others."""

    memories: list[Memory]
    changes: list[ChangeState]


def find_standing(space: Space, repository: str = "", as_of: datetime | None = None) -> Standing:
    """What stands everywhere, after what stands in the repository with this identity."""
    every = Memory.objects.of(space).accepted().filter(is_standing=True).select_related("flag")
    scoped = [
        memory
        for memory in every.order_by("-standing_in", "-updated_at")
        if not memory.standing_in or (repository and repositories.is_same(memory.standing_in, repository))
    ]
    changed = find_current_changes(space, [memory.pk for memory in scoped], as_of) if scoped else {}
    changes = {each.change.pk: each for each in changed.values()}
    return Standing([memory for memory in scoped if memory.pk not in changed], list(changes.values()))


@writes
def make_standing(
    memory: Memory, repository: str | None = None, *, actor: Actor = OWNER, revision: int | None = None
) -> None:
    """Make a confirmed memory standing: in a repository, everywhere for "", or by default in its own scope."""
    roles.check_may_decide(actor, memory.space)
    memory = reload_memory(memory)
    check_revision(revision, memory.revision)
    if memory.status != Status.ACCEPTED:
        raise AppError(_("Only a confirmed memory can be standing."))
    if repository is not None:
        repository = repositories.identify(
            validation.check_text(repository, _("Repository"), limits.REFERENCE, required=False)
        )
    place = memory.repository if repository is None else repository
    _detach_from_merges(memory)
    if (memory.is_standing, memory.standing_in) != (True, place):
        Memory.objects.filter(pk=memory.pk).update(is_standing=True, standing_in=place, standing_suggested=False)
        records.log(memory.record, Event.Action.STANDING, actor)


@writes
def end_standing(memory: Memory, *, actor: Actor = OWNER) -> None:
    roles.check_may_decide(actor, memory.space)
    _detach_from_merges(memory)
    if Memory.objects.filter(pk=memory.pk, is_standing=True).update(is_standing=False, standing_in=""):
        records.log(reload_memory(memory).record, Event.Action.NOT_STANDING, actor)


@writes
def apply_tick(memory: Memory, *, is_ticked: bool, actor: Actor = OWNER) -> None:
    """Follow the box "Make it standing", on a memory that has just been confirmed."""
    if is_ticked:
        make_standing(memory, actor=actor)
    else:
        end_standing(memory, actor=actor)


def _detach_from_merges(memory: Memory) -> None:
    """The owner's own choice outlasts the undoing of a merge that had made the memory standing."""
    Merge.objects.filter(duplicate__merged_into=memory).update(gave_standing=False)


@writes
def suggest(memory: Memory) -> None:
    """Note a suggestion that it be standing, which only the owner can take up."""
    Memory.objects.filter(pk=memory.pk, is_standing=False).update(standing_suggested=True)


def list_known_repositories(space: Space) -> list[str]:
    """Those that have a conversation or a standing memory, for a form to offer."""
    held = space.threads.values_list("repository", flat=True).distinct()
    return sorted({*held, *space.memories.filter(is_standing=True).values_list("standing_in", flat=True)} - {""})
