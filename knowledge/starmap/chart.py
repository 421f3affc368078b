"""The sky as the page draws it."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

from django.db.models import Q, Value
from django.utils.translation import gettext_lazy as _

from changes.models import Change, Cover, in_force
from knowledge.models import Memory
from knowledge.starmap.contents import NOTE, Contents, Pair, load_contents
from spaces.models import Space, Status
from spaces.transactions import writes

PLACE = ("constellation", "x", "y", "z")
OUTLINE = 1_000  # stars of memories, and as many of notes
# The heading of a group of stars that share only their kind.
LOOSE_NAMES = {
    Memory.Kind.CONCEPT: _("Assorted facts"),
    Memory.Kind.DECISION: _("Assorted decisions"),
    Memory.Kind.QUESTION: _("Assorted questions"),
    Memory.Kind.PREFERENCE: _("Assorted preferences"),
    Memory.Kind.EXPERIENCE: _("Assorted experiences"),
    Memory.Kind.AGREEMENT: _("Assorted agreements"),
    Memory.Kind.RULE: _("Assorted rules"),
    Memory.Kind.WORKFLOW: _("Assorted workflows"),
    NOTE: _("Assorted notes"),
}


def ensure_placed(space: Space) -> Contents:
    from knowledge.starmap.placement import place_stars  # networkx is slow to import.

    place_stars(space, contents := load_contents(space))
    return contents


def has_gaps(space: Space) -> bool:
    """Whether a memory has no place yet, or a constellation has lost the star that named it."""
    unplaced = space.memories.filter(star=None, private_to=None).exclude(status=Status.ARCHIVED)
    hubs = space.stars.filter(is_hub=True).exclude(memory__status=Status.ARCHIVED), space.note_stars.filter(is_hub=True)
    by_memory, by_note = (Q(constellation__in=each.values("constellation")) for each in hubs)
    return unplaced.exists() or space.stars.exclude(by_memory | by_note).exists()


@writes
def forget_places(space: Space) -> None:
    space.stars.all().delete()
    space.note_stars.all().delete()


def name_constellations(space: Space, numbers: Iterable[int] | None = None) -> dict[int, str]:
    hubs = Q(is_hub=True) & (Q() if numbers is None else Q(constellation__in=set(numbers)))
    fields = ("constellation", "is_loose")
    memories = space.stars.filter(hubs).values_list(*fields, "memory__kind", "memory__record__current__title")
    notes = space.note_stars.filter(hubs).values_list(*fields, Value(NOTE), "source__record__current__title")
    return {n: str(LOOSE_NAMES[kind]) if loose else title for n, loose, kind, title in (*memories, *notes)}


def build_chart(space: Space) -> dict[str, Any]:
    """The stars, with `edges` for relations and `links` for what joins a note. Both name stars by their positions."""
    contents = ensure_placed(space)
    stars = _list_memory_stars(space, contents) | _note_stars(space, contents)
    position = {pk: at for at, pk in enumerate(stars)}

    def ends(pairs: list[Pair]) -> list[list[int]]:
        return [[position[one], position[other]] for one, other in pairs if one in stars and other in stars]

    edges = [[*pair, False] for pair in ends(contents.relations)] + [[*pair, True] for pair in ends(contents.suggested)]
    names = name_constellations(space)
    return {"stars": list(stars.values()), "edges": edges, "links": ends(contents.links), "names": names}


def build_outline(space: Space) -> list[dict[str, Any]]:
    """Return some stars of a large sky, with no names, to draw while the chart is built. A small sky needs none."""
    shared = space.stars.filter(memory__private_to=None)
    memories = list(shared.values_list("memory__kind", *PLACE)[:OUTLINE])
    notes = list(space.note_stars.values_list(Value(NOTE), *PLACE)[:OUTLINE])
    if max(len(memories), len(notes)) < OUTLINE:
        return []
    return [{"title": "", "kind": kind} | _build_drawing(0, *place) for kind, *place in memories + notes]


def _list_memory_stars(space: Space, contents: Contents) -> dict[int, dict[str, Any]]:
    fields = ("pk", "memory__record__uuid", "memory__record__current__title", "memory__kind", "memory__status")
    rows = space.stars.order_by("pk").values_list(*fields, "memory__usage__recalled", *PLACE)
    degree = Counter(chain.from_iterable(contents.relations))
    covers = Cover.objects.filter(in_force(path="change__"), change__space=space).order_by("change__effective_at")
    retired = {
        pk: "conflict" if kind == Change.Kind.CONFLICT else "changed"
        for pk, kind in covers.values_list("record", "change__kind")
    }
    return {
        pk: {"id": uuid, "title": title, "kind": kind, "state": retired.get(pk, status)}
        | _build_drawing(degree[pk] + (recalled or 0) / 2, *place)
        for pk, uuid, title, kind, status, recalled, *place in rows
    }


def _note_stars(space: Space, contents: Contents) -> dict[int, dict[str, Any]]:
    fields = ("pk", "source__record__uuid", "source__record__current__title")
    degree = Counter(chain.from_iterable(contents.links))
    # A note is sized against the others, or a closely linked vault would outshine the memories.
    unit = max(len(contents.links) / max(len(degree), 1), 1)
    return {
        pk: {"id": uuid, "title": title, "kind": NOTE} | _build_drawing(degree[pk] / unit, *place)
        for pk, uuid, title, *place in space.note_stars.order_by("pk").values_list(*fields, *PLACE)
    }


def _build_drawing(importance: float, constellation: int, *place: float) -> dict[str, Any]:
    at = [round(coordinate, 3) for coordinate in place]
    return {"weight": round(math.log2(1 + importance), 2), "constellation": constellation, "at": at}
