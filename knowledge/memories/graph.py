"""Walks the confirmed relations between memories that still stand."""

from collections.abc import Collection, Iterator
from datetime import datetime

from django.db.models import Q

from changes.models import is_covered
from knowledge.models import Relation
from spaces.models import Status

MOST_PER_STEP = 500


def walk(
    start: Collection[int], depth: int, labels: Collection[str] = (), as_of: datetime | None = None
) -> Iterator[tuple[int, int, Relation]]:
    """Each relation within `depth` steps, nearest first, with the memories that it leads from and to."""
    current = Relation.objects.filter(
        ~is_covered("source_id", as_of),
        ~is_covered("target_id", as_of),
        Q(label__in=labels) if labels else Q(),
        status=Status.ACCEPTED,
        source__status=Status.ACCEPTED,
        target__status=Status.ACCEPTED,
    )
    reached = set(start)
    frontier = set(start)
    walked = set()
    for _step in range(depth):
        step = current.filter(Q(source__in=frontier) | Q(target__in=frontier)).order_by("-confidence", "pk")
        beyond = set()
        for relation in step[:MOST_PER_STEP]:
            if relation.pk not in walked:
                ends = (relation.source_id, relation.target_id)
                near, far = ends if relation.source_id in frontier else ends[::-1]
                walked.add(relation.pk)
                beyond.add(far)
                yield near, far, relation
        frontier = beyond - reached
        reached |= beyond
