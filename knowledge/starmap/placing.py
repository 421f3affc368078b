"""Gives a place to each memory that has none. Those that have one keep it."""

from collections import defaultdict
from itertools import count

import networkx as nx
from django.db import transaction

from knowledge.models import Star
from knowledge.starmap import geometry
from knowledge.starmap.geometry import LARGEST, Point
from spaces.models import Space, Status
from spaces.search.postings import id_list


class Sky:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.kinds = dict(space.memories.exclude(status=Status.ARCHIVED).order_by("pk").values_list("pk", "kind"))
        pairs = space.relations.filter(status=Status.ACCEPTED).order_by("pk").values_list("source", "target")
        self.graph: nx.Graph[int] = nx.Graph(pair for pair in pairs if pair[0] in self.kinds and pair[1] in self.kinds)
        stored = list(space.stars.all())
        # A loose star moves once: when it gains its first relation.
        self.stars = {s.pk: s for s in stored if s.pk in self.kinds and not (s.is_loose and s.pk in self.graph)}
        self.dropped = [star.pk for star in stored if star.pk not in self.stars]
        self.members: dict[int, list[Star]] = defaultdict(list)
        for star in self.stars.values():
            self.members[star.constellation].append(star)
        self.free_numbers = (number for number in count() if number not in self.members)
        self.added: list[Star] = []

    def add(self, memory_id: int, constellation: int, place: Point) -> None:
        x, y, z = place
        star = Star(memory_id=memory_id, space=self.space, constellation=constellation, x=x, y=y, z=z)
        star.is_loose = memory_id not in self.graph
        self.stars[memory_id] = star
        self.members[constellation].append(star)
        self.added.append(star)

    def join_neighbours(self) -> None:
        for node in sorted(self.graph):
            placed = [self.stars[other] for other in self.graph[node] if other in self.stars]
            roomy = [star for star in placed if len(self.members[star.constellation]) < 1.5 * LARGEST]
            if roomy and node not in self.stars:
                near = roomy[0]
                taken = [(star.x, star.y, star.z) for star in self.members[near.constellation]]
                self.add(node, near.constellation, geometry.beside((near.x, near.y, near.z), taken, node))

    def form_constellations(self) -> None:
        unplaced = nx.Graph(self.graph.subgraph(node for node in self.graph if node not in self.stars))
        for group in geometry.communities(unplaced) if unplaced else ():
            number = next(self.free_numbers)
            for node, place in geometry.arrange(nx.Graph(unplaced.subgraph(group)), number).items():
                self.add(node, number, place)

    def gather_loose(self) -> None:
        latest = {
            self.kinds[stars[0].pk]: number for number, stars in sorted(self.members.items()) if stars[0].is_loose
        }
        for memory_id, kind in self.kinds.items():
            if memory_id not in self.stars:
                if kind not in latest or len(self.members[latest[kind]]) >= LARGEST:
                    latest[kind] = next(self.free_numbers)
                taken = {(star.x, star.y, star.z) for star in self.members[latest[kind]]}
                places = (geometry.loose_place(latest[kind], position) for position in count(len(taken)))
                self.add(memory_id, latest[kind], next(place for place in places if place not in taken))

    def new_hubs(self) -> list[int]:
        nameless = [stars for stars in self.members.values() if not any(star.is_hub for star in stars)]
        return [max(stars, key=lambda star: len(self.graph.adj.get(star.pk, ()))).pk for stars in nameless]


def place_stars(space: Space) -> None:
    """The work is done before the write lock is taken. Two processes at once reach the same result."""
    sky = Sky(space)
    sky.join_neighbours()
    sky.form_constellations()
    sky.gather_loose()
    if sky.added or sky.dropped:
        with transaction.atomic():
            Star.objects.filter(pk__in=id_list(sky.dropped)).delete()
            Star.objects.bulk_create(sky.added, ignore_conflicts=True)
            Star.objects.filter(pk__in=id_list(sky.new_hubs())).update(is_hub=True)
