"""Skies that grow a little at a time, against the same skies laid out at once."""

import math
import random
from collections import Counter
from itertools import pairwise

import networkx as nx
import pytest

from knowledge.starmap import geometry
from knowledge.starmap.clusters import CROWDED
from knowledge.starmap.layout import lay_out

SIZE = 300
SHAPES = {
    "topics": lambda size, seed: nx.planted_partition_graph(size // 30, 30, 0.13, 0.2 / size, seed),
    "sparse": lambda size, seed: nx.gnm_random_graph(size, size * 3 // 4, seed),
    "tangle": lambda size, seed: nx.gnm_random_graph(size, size * 2, seed),
    "tree": lambda size, seed: nx.barabasi_albert_graph(size, 1, seed),
    "ring": lambda size, seed: nx.watts_strogatz_graph(size, 4, 0.05, seed),
    "chain": lambda size, seed: nx.path_graph(size),
    "hub": lambda size, seed: nx.star_graph(size - 1),
}


def sky_of(graph, stars, previous):
    kinds = {star: ("rule", "concept", "decision")[star % 3] for star in stars}
    return lay_out(kinds, nx.Graph(graph.subgraph(stars).edges), previous)


def visits(graph, order):
    """The sky after each ten memories."""
    skies = [{}]
    for end in range(10, len(order) + 1, 10):
        skies.append(sky_of(graph, order[:end], skies[-1]))
    return skies[1:]


def sizes(sky):
    return Counter(spot.constellation for spot in sky.values())


def share_moved(skies):
    steps = list(pairwise(skies))
    moved = sum(after[star].at != spot.at for before, after in steps for star, spot in before.items())
    return moved / sum(len(before) for before, _after in steps)


@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_grown_sky_is_like_a_fresh_one(shape, is_shuffled):
    graph = SHAPES[shape](SIZE, 1)
    order = random.Random(1).sample(range(SIZE), SIZE) if is_shuffled else list(range(SIZE))
    skies = visits(graph, order)
    grown, fresh = skies[-1], sky_of(graph, order, {})
    assert 0.6 <= len(sizes(grown)) / len(sizes(fresh)) <= 1.4
    assert share_moved(skies) < 0.08
    assert max(sizes(grown).values()) <= CROWDED
    assert len({spot.at for spot in grown.values()}) == SIZE
    assert all(math.dist(spot.at[:2], geometry.locate_centre(spot.constellation)[:2]) < 1.6 for spot in grown.values())
    assert (sky_of(graph, order, grown), sky_of(graph, order, fresh)) == (grown, fresh)


def test_a_new_star_joins_the_constellation_it_has_most_relations_with():
    graph = nx.disjoint_union(nx.complete_graph(6), nx.complete_graph(6))
    before = sky_of(graph, range(12), {})
    graph.add_edges_from([(12, 0), (12, 6), (12, 7)])
    after = sky_of(graph, range(13), before)
    assert after[12].constellation == before[6].constellation != before[0].constellation


def test_a_merge_moves_only_the_smaller_constellation():
    graph = nx.disjoint_union_all([nx.path_graph(2), nx.star_graph(5), nx.complete_graph(12)])
    before = sky_of(graph, range(20), {})
    graph.add_edge(0, 2)
    after = sky_of(graph, range(20), before)
    assert {star for star in after if after[star] != before[star]} == {0, 1}
    assert after[0].constellation == after[2].constellation


def test_the_name_passes_to_a_better_connected_star():
    before = sky_of(nx.Graph([(0, 1)]), range(2), {})
    after = sky_of(nx.Graph([(0, 1), (1, 2)]), range(3), before)
    assert [[star for star, spot in sky.items() if spot.is_hub] for sky in (before, after)] == [[0], [1]]


def test_loose_groups_are_refilled_and_gathered():
    def loose(stars, previous):
        return lay_out(dict.fromkeys(stars, "rule"), nx.Graph(), previous)

    full = loose(range(120), {})
    refilled = loose(range(20, 140), full)
    assert {spot.at for spot in refilled.values()} == {spot.at for spot in full.values()}
    assert len(sizes(loose(range(50, 70), full))) == 1


def test_a_loose_star_follows_its_kind():
    before = lay_out({0: "rule", 1: "rule", 2: "rule", 3: "concept"}, nx.Graph(), {})
    after = lay_out({0: "concept", 1: "rule", 2: "rule", 3: "concept"}, nx.Graph(), before)
    assert after[0].constellation == before[3].constellation


def test_a_constellation_with_no_relation_left_is_dissolved():
    before = sky_of(nx.Graph([(0, 3)]), [0, 3, 6], {})
    assert (len(sizes(before)), len(sizes(sky_of(nx.Graph(), [0, 3, 6], before)))) == (2, 1)
