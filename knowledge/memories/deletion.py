"""Deletes a memory for good, with its versions."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from changes.deletion import delete_records, list_unconfirmed_changes
from knowledge.memories import sharing
from knowledge.memories.lookup import reload_memory
from knowledge.models import DeletedNumber, Memory, Source
from knowledge.models.lesson import BINDING_KINDS
from spaces.accounts import audit, roles
from spaces.models import Citation, Record, Version
from spaces.models.actor import OWNER, Actor
from spaces.review.gate import check_revision
from spaces.transactions import writes


@dataclass(frozen=True)
class MemoryDeletion:
    """What goes with a memory, and what stays."""

    duplicates: list[Memory]  # that were merged into it, and so say the same
    submissions: QuerySet[Source]  # that were stored only for it, or a change that goes with it, to cite
    kept_sources: QuerySet[Source]


def preview(memory: Memory) -> MemoryDeletion:
    going = [memory]
    for each in going:  # The list grows as it is read.
        going += each.merged_from.select_related("record__current")
    keys = [each.pk for each in going]
    citations = Citation.objects.filter(Q(owner__in=keys) | Q(owner__in=list_unconfirmed_changes(keys).values("pk")))
    cited = Source.objects.of(memory.space).without_text().filter(pk__in=citations.values("version__record"))
    submissions = cited.stored_only_for(citations)
    return MemoryDeletion(going[1:], submissions, cited.exclude(pk__in=submissions))


@writes
def delete_memory(memory: Memory, *, actor: Actor = OWNER, revision: int | None = None) -> None:
    memory = reload_memory(memory)
    roles.check_may_decide(actor, memory)
    check_revision(revision, memory.revision)
    plan = preview(memory)
    audit.note_deletion(memory.record)
    highest = sharing.find_next_number(memory.space) - 1
    DeletedNumber.objects.update_or_create(space=memory.space, defaults={"number": highest})
    changes = list(memory.space.changes.filter(target__record=memory.pk).values_list("pk", flat=True))
    delete_records(Record.objects.filter(pk__in=[each.pk for each in (memory, *plan.duplicates, *plan.submissions)]))
    if changes and (memory.repository or memory.is_standing or memory.kind in BINDING_KINDS):
        # Its changes go on holding where it held, and are briefed in its place.
        details = {"kind": Record.Kind.MEMORY, "repository": memory.repository}
        Version.objects.filter(targeted_by__in=changes).update(details=details)
