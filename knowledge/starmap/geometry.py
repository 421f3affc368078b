"""Where things go in the sky. All of it is deterministic."""

import math
import random

import networkx as nx

Point = tuple[float, float, float]

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
SPACING = 1.6
LARGEST = 60


def centre_of(constellation: int) -> Point:
    """A sunflower spiral, so that none hides another at first sight, with depth to be found by turning it."""
    radius, angle = SPACING * math.sqrt(constellation + 0.4), constellation * GOLDEN_ANGLE
    depth = random.Random(constellation).uniform(-1, 1) * (0.7 + 0.15 * radius)
    return 1.25 * radius * math.cos(angle), 0.9 * radius * math.sin(angle), depth


def loose_place(constellation: int, position: int) -> Point:
    x, y, z = centre_of(constellation)
    radius, angle = math.sqrt(position / LARGEST) ** 0.6, position * GOLDEN_ANGLE
    return x + radius * math.cos(angle), y + radius * math.sin(angle), z + math.sin(position * 7) * 0.4


def communities(graph: "nx.Graph[int]") -> list[list[int]]:
    """Closely related groups of at most LARGEST."""
    parts = [sorted(part) for part in nx.community.louvain_communities(graph, seed=0)]
    if len(parts) == 1:
        return [parts[0][at : at + LARGEST] for at in range(0, len(parts[0]), LARGEST)]
    groups = [[part] if len(part) <= LARGEST else communities(nx.Graph(graph.subgraph(part))) for part in parts]
    return sorted((part for group in groups for part in group), key=lambda part: (-len(part), part))


def arrange(graph: "nx.Graph[int]", constellation: int) -> dict[int, Point]:
    """Laid out flat, so that it reads as a figure, then given some depth."""
    x, y, z = centre_of(constellation)
    flat = nx.spring_layout(graph, seed=constellation, scale=min(0.5 + 0.17 * math.sqrt(len(graph)), 1.1))
    return {
        node: (x + float(dx), y + float(dy), z + random.Random(node).uniform(-0.4, 0.4))
        for node, (dx, dy) in flat.items()
    }


def beside(neighbour: Point, taken: list[Point], seed: int) -> Point:
    """The roomiest of a few places near a star."""
    rng = random.Random(seed)
    angles = [rng.uniform(0, math.tau) for _try in range(12)]
    x, y, z = neighbour
    places = [(x + 0.4 * math.cos(a), y + 0.4 * math.sin(a), z + rng.uniform(-0.2, 0.2)) for a in angles]
    return max(places, key=lambda place: min(math.dist(place[:2], other[:2]) for other in taken))
