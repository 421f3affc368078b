"""Lays out a sky from its last layout, moving as few stars as it can. It touches no database."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from statistics import mode
from typing import NamedTuple

import networkx as nx

from knowledge.starmap import geometry
from knowledge.starmap.clusters import LARGEST, regroup
from knowledge.starmap.geometry import Point


class Spot(NamedTuple):
    constellation: int
    at: Point
    is_loose: bool
    is_hub: bool = False


def lay_out(kinds: dict[int, str], graph: "nx.Graph[int]", previous: dict[int, Spot]) -> dict[int, Spot]:
    """A spot for each star in `kinds`. Laying out the result again changes nothing."""
    layout = Layout(kinds, graph, previous)
    groups = regroup(graph, layout.related_groups())
    layout.keep_related(groups)
    layout.keep_loose()
    for group in groups:
        layout.place_related(group)
    layout.place_loose()
    layout.choose_hubs()
    return layout.spots


class Layout:
    """The placing of one sky.

    First decides which stars keep their spots, so that the numbers of emptied constellations are free for use.
    """

    def __init__(self, kinds: dict[int, str], graph: "nx.Graph[int]", previous: dict[int, Spot]) -> None:
        self.kinds = kinds
        self.graph = graph
        self.previous = {star: spot for star, spot in sorted(previous.items()) if star in kinds}
        self.spots: dict[int, Spot] = {}
        self.loose_groups: dict[str, dict[int, set[Point]]] = defaultdict(dict)
        self.free_numbers = self.unused_numbers()

    def unused_numbers(self) -> Iterator[int]:
        """Yield free constellation numbers.

        A generator, so it looks at the spots only when the first number is needed.
        """
        used = {spot.constellation for spot in self.spots.values()}
        yield from (number for number in count() if number not in used)

    def related_groups(self) -> list[list[int]]:
        """The members of each constellation that still has a relation."""
        groups = _group_by_constellation((star, spot) for star, spot in self.previous.items() if not spot.is_loose)
        return [stars for stars in groups.values() if any(star in self.graph for star in stars)]

    def keep_related(self, groups: list[list[int]]) -> None:
        """Decide which related stars stay put.

        Where constellations merge or split, the largest part stays and the others move.
        """
        related = {star: spot for star, spot in self.previous.items() if not spot.is_loose}
        parts = [
            (index, number, stars)
            for index, group in enumerate(groups)
            for number, stars in _group_by_constellation(
                (star, related[star]) for star in group if star in related
            ).items()
        ]
        settled_groups = set()
        kept_numbers = set()
        for index, number, stars in sorted(parts, key=lambda part: -len(part[2])):
            if index not in settled_groups and number not in kept_numbers:
                settled_groups.add(index)
                kept_numbers.add(number)
                self.spots |= {star: related[star] for star in stars}

    def keep_loose(self) -> None:
        """Keeps, of each kind, only as many groups as its unrelated stars need: the fullest."""
        totals = Counter(kind for star, kind in self.kinds.items() if star not in self.graph and star not in self.spots)
        loose = _group_by_constellation(
            (star, spot) for star, spot in self.previous.items() if spot.is_loose and star not in self.graph
        )
        for number, stars in sorted(loose.items(), key=lambda item: -len(item[1])):
            kind = mode(self.kinds[star] for star in stars)
            if len(self.loose_groups[kind]) < math.ceil(totals[kind] / LARGEST):
                kept = {star: self.previous[star] for star in stars if self.kinds[star] == kind}
                self.loose_groups[kind][number] = {spot.at for spot in kept.values()}
                self.spots |= kept

    def place_related(self, group: list[int]) -> None:
        placed = {star: self.spots[star].at for star in group if star in self.spots}
        if not placed:
            number = next(self.free_numbers)
            places = geometry.arrange(nx.Graph(self.graph.subgraph(group)), number)
            self.spots |= {star: Spot(number, at, is_loose=False) for star, at in places.items()}
            return
        number = self.spots[next(iter(placed))].constellation
        while waiting := [star for star in group if star not in placed]:
            pairs = ((star, other) for star in waiting for other in self.neighbours(star) if other in placed)
            star, near = min(pairs, default=(waiting[0], next(iter(placed))))
            placed[star] = geometry.place_beside(placed[near], number, list(placed.values()), seed=star)
            self.spots[star] = Spot(number, placed[star], is_loose=False)

    def place_loose(self) -> None:
        for star in sorted(self.kinds.keys() - self.spots.keys()):
            groups = self.loose_groups[self.kinds[star]]
            number = next((number for number, taken in groups.items() if len(taken) < LARGEST), None)
            if number is None:
                number = next(self.free_numbers)
            taken = groups.setdefault(number, set())
            at = next(place for place in geometry.place_loosely(number) if place not in taken)
            taken.add(at)
            self.spots[star] = Spot(number, at, is_loose=True)

    def choose_hubs(self) -> None:
        """The best-connected star names its constellation. On a tie the name stays."""
        for stars in _group_by_constellation(self.spots.items()).values():
            hub = max(stars, key=lambda star: (len(self.neighbours(star)), self.spots[star].is_hub, -star))
            for star in stars:
                if self.spots[star].is_hub != (star == hub):
                    self.spots[star] = self.spots[star]._replace(is_hub=star == hub)

    def neighbours(self, star: int) -> Collection[int]:
        return self.graph.adj.get(star, ())


def _group_by_constellation(spots: Iterable[tuple[int, Spot]]) -> dict[int, list[int]]:
    """The stars of each constellation, by its number."""
    members = defaultdict(list)
    for star, spot in spots:
        members[spot.constellation].append(star)
    return members
