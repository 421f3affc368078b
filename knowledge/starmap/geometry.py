"""Where things go in the sky. All of it is deterministic."""

import math
import random
from functools import lru_cache

import networkx as nx

from knowledge.starmap.clusters import LARGEST

Point = tuple[float, float, float]

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
SPACING = 1.6
RADIUS = 1.1


def locate_centre(constellation: int) -> Point:
    """A constellation's centre. They lie on a sunflower spiral, so that none hides another at first sight."""
    radius = SPACING * math.sqrt(constellation + 0.4)
    angle = constellation * GOLDEN_ANGLE
    depth = random.Random(constellation).uniform(-1, 1) * (0.7 + 0.15 * radius)
    return 1.25 * radius * math.cos(angle), 0.9 * radius * math.sin(angle), depth


@lru_cache(maxsize=32)
def place_loosely(constellation: int) -> tuple[Point, ...]:
    """The LARGEST places of a group of unrelated stars, from the middle outwards."""
    x, y, z = locate_centre(constellation)

    def place(position: int) -> Point:
        radius = math.sqrt(position / LARGEST) ** 0.6
        angle = position * GOLDEN_ANGLE
        return x + radius * math.cos(angle), y + radius * math.sin(angle), z + math.sin(position * 7) * 0.4

    return tuple(place(position) for position in range(LARGEST))


def arrange(graph: "nx.Graph[int]", constellation: int) -> dict[int, Point]:
    """Place a constellation's stars: flat, so that it reads as a figure, and then with some depth."""
    x, y, z = locate_centre(constellation)
    flat = nx.spring_layout(
        graph, seed=constellation, iterations=30, scale=min(0.5 + 0.17 * math.sqrt(len(graph)), RADIUS)
    )
    return {
        node: (x + float(dx), y + float(dy), z + random.Random(node).uniform(-0.4, 0.4))
        for node, (dx, dy) in flat.items()
    }


def place_beside(neighbour: Point, constellation: int, taken: list[Point], seed: int) -> Point:
    """The roomiest of a few places near a star, kept inside the constellation so that a chain cannot leave it."""
    rng = random.Random(seed)
    x, y, z = locate_centre(constellation)

    def candidate() -> Point:
        angle = rng.uniform(0, math.tau)
        step = rng.uniform(0.25, 0.4 + len(taken) / LARGEST)
        dx = neighbour[0] - x + step * math.cos(angle)
        dy = neighbour[1] - y + step * math.sin(angle)
        shrink = RADIUS / max(math.hypot(dx, dy), RADIUS)
        return x + dx * shrink, y + dy * shrink, z + rng.uniform(-0.4, 0.4)

    places = [candidate() for _try in range(16)]
    return max(places, key=lambda place: min(math.dist(place[:2], other[:2]) for other in taken))
