"""Brings the stored stars up to date with a space's memories and notes, and with what joins them."""

import networkx as nx

from knowledge.models import NoteStar, Star
from knowledge.starmap.contents import NOTE, Contents
from knowledge.starmap.layout import Spot, lay_out
from spaces.db.lists import any_of
from spaces.models import Space
from spaces.transactions import write_transaction

# By space, a hash of the last sky that laying out did not change.
_settled: dict[int, int] = {}


def place_stars(space: Space, contents: Contents) -> None:
    """Store a place for each memory and note.

    The work is done before the write lock is taken. Two processes at once reach the same result.
    """
    stored = _load_spots(space)
    fingerprint = hash((*contents.kinds.items(), *contents.relations, *contents.links, *stored.items()))
    if _settled.get(space.pk) == fingerprint:
        return
    graph: nx.Graph[int] = nx.Graph([*contents.relations, *contents.links])
    spots = lay_out(contents.kinds, graph, _find_inherited_spots(space, stored) | stored)
    if spots == stored:
        _settled[space.pk] = fingerprint
        return
    outdated = any_of(pk for pk, spot in stored.items() if spots.get(pk) != spot)
    moved = {pk: spot for pk, spot in spots.items() if stored.get(pk) != spot}
    model_of = {pk: NoteStar if contents.kinds[pk] == NOTE else Star for pk in moved}
    stars = [model_of[pk](pk=pk, space=space, **_spot_to_fields(spot)) for pk, spot in moved.items()]
    with write_transaction(space):
        # Placing a large sky takes seconds, in which a record may have been deleted.
        left = set(space.records.filter(pk__in=any_of(moved)).values_list("pk", flat=True))
        stars = [star for star in stars if star.pk in left]
        Star.objects.filter(pk__in=outdated).delete()
        NoteStar.objects.filter(pk__in=outdated).delete()
        Star.objects.bulk_create((star for star in stars if isinstance(star, Star)), ignore_conflicts=True)
        NoteStar.objects.bulk_create((star for star in stars if isinstance(star, NoteStar)), ignore_conflicts=True)


def _load_spots(space: Space) -> dict[int, Spot]:
    fields = ("pk", "constellation", "x", "y", "z", "is_loose", "is_hub")
    rows = [*space.stars.values_list(*fields), *space.note_stars.values_list(*fields)]
    return {pk: Spot(number, (x, y, z), is_loose, is_hub) for pk, number, x, y, z, is_loose, is_hub in rows}


def _find_inherited_spots(space: Space, stored: dict[int, Spot]) -> dict[int, Spot]:
    """The spots that replaced notes hand to their successors."""
    replaced = space.note_stars.filter(source__record__replaced_by__isnull=False).order_by("pk")
    heirs = replaced.values_list("pk", "source__record__replaced_by")
    return {heir: stored[pk] for pk, heir in heirs if heir and pk in stored}


def _spot_to_fields(spot: Spot) -> dict[str, float]:
    number, (x, y, z), is_loose, is_hub = spot
    return {"constellation": number, "x": x, "y": y, "z": z, "is_loose": is_loose, "is_hub": is_hub}
