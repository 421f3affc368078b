"""What confirming, archiving and undoing mean for a memory, and for a flag on one."""

from django.db.models import Count, F, QuerySet
from django.utils.translation import gettext as _

from changes.coverage import repeats
from knowledge.memories import flags, sharing, unmerging
from knowledge.memories.lookup import reload_memory
from knowledge.memories.relation_suggestions import suggest_relations
from knowledge.models import Flag, Memory
from knowledge.models.lesson import BINDING_KINDS
from spaces.lib.errors import AppError
from spaces.models import Event, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.review import gate
from spaces.review.gate import ReviewRules
from spaces.text import records
from spaces.transactions import after_write, writes


class MemoryRules(ReviewRules[Memory]):
    revision = F("record__current__number")

    def items(self, space: Space) -> QuerySet[Memory]:
        return Memory.objects.of(space)

    def build_event(self, item: Memory) -> Event:
        return Event(kind=Event.Kind.MEMORY, version=item.record.current)

    def is_private(self, item: Memory) -> bool:
        return bool(item.private_to_id)

    def awaits_sharing(self, item: Memory) -> bool:
        return bool(item.private_to_id)

    def share(self, item: Memory) -> None:
        sharing.share(item)

    def withdraw(self, item: Memory) -> None:
        sharing.withdraw(item)

    def hold_reason(self, item: Memory) -> str:
        """Hold an agent's rule, workflow or decision, by whichever tool it came, until it is read in the editor."""
        if item.kind in BINDING_KINDS and item.author == Memory.Author.AGENT and item.status != Status.ACCEPTED:
            return _("“%(title)s” will bind future work, so confirm it from its editor.") % {"title": item.title}
        return ""

    def bulk_hold_reason(self, item: Memory) -> str:
        return repeats.explain_hold(item.title) if repeats.find_contradicting_changes(item.space, item.record) else ""

    def apply(self, item: Memory, status: Status, actor: Actor) -> bool:
        if item.status == status:
            return False
        if status == Status.ACCEPTED and not item.record.citations.exists():
            raise AppError(_("“%(title)s” has no quote left. Add evidence, or archive it.") % {"title": item.title})
        if status == Status.ACCEPTED and item.lesson.facts:
            after_write(lambda: suggest_relations(item))
        if status == Status.ACCEPTED and item.status == Status.PENDING and item.is_standing:
            records.log(item.record, Event.Action.STANDING, actor)
        if status == Status.PENDING:
            flags.discard(item)  # It is about to be reviewed whole.
            item.standing_suggested |= item.is_standing
            item.is_standing = False
            item.standing_in = ""
        if item.merged_into:
            unmerging.unmerge(item, actor)
        item.status = status
        item.save(update_fields=["status", "is_standing", "standing_in", "standing_suggested"])
        records.set_live(item.record, status == Status.ACCEPTED)
        if status == Status.ACCEPTED:
            flags.flag_lost_quotes(item)
        return True


class FlagRules(ReviewRules[Flag]):
    """Accepting a flag keeps its memory, and archiving it archives the memory."""

    revision = F("memory__record__current__number") + Count("reports")

    def items(self, space: Space) -> QuerySet[Flag]:
        return space.flags.all()

    def build_event(self, item: Flag) -> Event:
        return Event(kind=Event.Kind.FLAG, version=item.memory.record.current)

    def get_status(self, item: Flag) -> str:
        return Status.PENDING if item.is_open else item.memory.status

    def apply(self, item: Flag, status: Status, actor: Actor) -> bool:
        if item.is_open == (is_undoing := status == Status.PENDING):
            return False
        flags.set_open(item.memory, is_undoing)
        memory_status = Status.ARCHIVED if status == Status.ARCHIVED else Status.ACCEPTED
        gate.decide(MEMORY_RULES, item.memory, memory_status, actor=actor, outright=True)
        return True


MEMORY_RULES = MemoryRules()
FLAG_RULES = FlagRules()


def accept(
    memory: Memory, *, actor: Actor = OWNER, revision: int | None = None, was: str | None = None, outright: bool = True
) -> Memory:
    """Confirm a memory. Like `review accept`, a program passes the hold on an agent's rule unless it says not to."""
    return gate.decide(
        MEMORY_RULES, memory, Status.ACCEPTED, actor=actor, revision=revision, was=was, outright=outright
    )


def archive(memory: Memory, *, actor: Actor = OWNER, revision: int | None = None) -> Memory:
    return gate.decide(MEMORY_RULES, memory, Status.ARCHIVED, actor=actor, revision=revision)


def reopen(memory: Memory, *, actor: Actor = OWNER) -> Memory:
    return gate.decide(MEMORY_RULES, memory, Status.PENDING, actor=actor)


@writes
def restore(memory: Memory, *, actor: Actor = OWNER, revision: int | None = None) -> Memory:
    """Undo an archiving or a merge. A memory that was not confirmed then goes back to review."""
    if (memory := reload_memory(memory)).status != Status.ARCHIVED:
        return memory
    status = Status.ACCEPTED if was_confirmed(memory) and memory.record.citations.exists() else Status.PENDING
    return gate.decide(MEMORY_RULES, memory, status, actor=actor, revision=revision, outright=True)


def was_confirmed(memory: Memory) -> bool:
    """Whether an archived memory was confirmed when it was archived."""
    decisions = Event.objects.filter(
        kind=Event.Kind.MEMORY,
        version__record=memory.record,
        action__in=[Event.Action.CONFIRMED, Event.Action.REOPENED],
    )
    return decisions.order_by("pk").values_list("action", flat=True).last() == Event.Action.CONFIRMED
