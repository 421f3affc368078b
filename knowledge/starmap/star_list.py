"""The sky as a list, in pages of whole constellations."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate

from django.db.models import Count, Max, Prefetch, Q, QuerySet

from knowledge import relations
from knowledge.models import Memory, Relation, Source
from knowledge.starmap.contents import NOTE, Contents
from spaces.lib.pagination import Page, parse_cursor
from spaces.models import Space, Status

PAGE_SIZE = 60


@dataclass(frozen=True, order=True)
class Constellation:
    """The listed part of a constellation. `pk` is its number, under the name that `Page` looks for."""

    updated_at: datetime
    pk: int
    size: int


@dataclass(frozen=True)
class NoteRow:
    note: Source
    linked_notes: int
    citing_memories: int


def paginate_constellations(
    stars: QuerySet[Memory] | QuerySet[Source], time_field: str, before: str | None
) -> Page[Constellation]:
    """The most recently changed constellations that fit in PAGE_SIZE rows, and always one."""
    rows = stars.filter(star__isnull=False).values_list("star__constellation")
    totals = rows.annotate(latest=Max(time_field), size=Count("pk"))
    groups = sorted((Constellation(latest, number, size) for number, latest, size in totals), reverse=True)
    if before:
        cursor = parse_cursor(before)
        groups = [group for group in groups if (group.updated_at, group.pk) < cursor]
    fitting = bisect_right(list(accumulate(group.size for group in groups)), PAGE_SIZE)
    return Page(groups, "updated_at", has_more=False).first(max(fitting, 1))


def list_page_members(page: Page[Constellation], memories: QuerySet[Memory], space: Space) -> list[Memory]:
    """A page's memories with their relations, by constellation, each led by the star that names it."""
    rank = {group.pk: position for position, group in enumerate(page)}
    members = (
        memories.filter(star__constellation__in=rank)
        .select_related("star")
        .prefetch_related(Prefetch("outgoing", _list_drawn_relations(space)))
        .order_by("-star__is_hub", "-updated_at", "-pk")
    )
    return sorted(members, key=lambda memory: rank[memory.star.constellation])


def list_page_notes(page: Page[Constellation], notes: QuerySet[Source], contents: Contents) -> list[NoteRow]:
    """A page's notes, by constellation, each led by the star that names it."""
    rank = {group.pk: position for position, group in enumerate(page)}
    members = notes.filter(star__constellation__in=rank).select_related("star")
    joined = Counter(
        (star, contents.kinds[other] == NOTE) for pair in contents.links for star, other in (pair, pair[::-1])
    )
    rows = [
        NoteRow(note, joined[note.pk, True], joined[note.pk, False])
        for note in members.order_by("-star__is_hub", "record__current__title")
    ]
    return sorted(rows, key=lambda row: rank[row.note.star.constellation])


def _list_drawn_relations(space: Space) -> QuerySet[Relation]:
    """The relations that the sky draws: confirmed or suggested, between two memories that are not archived."""
    archived = Q(status=Status.ARCHIVED) | Q(source__status=Status.ARCHIVED) | Q(target__status=Status.ARCHIVED)
    return relations.list_relations(space).exclude(archived)
