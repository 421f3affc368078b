"""Suggests relations for a newly confirmed experience. They wait in the inbox."""

from itertools import islice

from django.db.models import Count, Q

from knowledge.memories import duplicates
from knowledge.models import Memory, Relation
from spaces.lib import repositories
from spaces.models import Status
from spaces.transactions import write_transaction

SUGGESTIONS = 3
ALIKE = 0.45


def suggest_relations(memory: Memory) -> None:
    """Propose relations from a memory to those with the same files or similar text.

    A pair that is related already, or whose suggestion was rejected, is not suggested again.
    """
    found = {
        pk: (Relation.Origin.SHARED_FILES, min(0.5 + 0.1 * shared, 0.9)) for pk, shared in _find_sharing_files(memory)
    }
    for hit in duplicates.find_similar(memory):
        if hit.likeness >= ALIKE:
            found.setdefault(hit.record.pk, (Relation.Origin.SIMILAR_TEXT, round(min(hit.likeness, 0.9), 2)))
    with write_transaction(memory):
        pairs = Relation.objects.filter(Q(source=memory) | Q(target=memory)).values_list("source", "target")
        known = {memory.pk, *(pk for pair in pairs for pk in pair)}
        for pk in [pk for pk in found if pk not in known][:SUGGESTIONS]:
            origin, confidence = found[pk]
            memory.outgoing.create(
                space_id=memory.space_id,
                target_id=pk,
                label=Relation.Label.SEMANTIC,
                origin=origin,
                confidence=confidence,
                status=Status.PENDING,
            )


def _find_sharing_files(memory: Memory) -> list[tuple[int, int]]:
    others = Memory.objects.of(memory.space).accepted().filter(files__path__in=memory.files.values("path"))
    ranked = others.exclude(pk=memory.pk).annotate(shared=Count("files")).order_by("-shared", "-pk")
    # A README.md in another repository is another file.
    repository = _get_scope_repository(memory)
    alike = (other for other in ranked if not repositories.is_other(_get_scope_repository(other), repository))
    return [(other.pk, other.shared) for other in islice(alike, SUGGESTIONS)]  # type: ignore[attr-defined]


def _get_scope_repository(memory: Memory) -> str:
    """A memory may stand everywhere, but its files are still those of its scope."""
    return repositories.identify(memory.lesson.scope.repository)
