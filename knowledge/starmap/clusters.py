"""Which related stars share a constellation. All of it is deterministic."""

from collections import Counter
from collections.abc import Iterable

import networkx as nx

LARGEST = 60
# A group of FEW may join a full one, up to CROWDED, rather than stand alone beside it.
FEW = 5
CROWDED = 80
# Two established groups need a stronger tie than plain modularity asks, since a merge is rarely undone.
RESOLUTION = 1.2


def _find_communities(graph: "nx.Graph[int]", nodes: list[int]) -> list[list[int]]:
    """Divide some nodes into closely related groups of at most LARGEST."""
    parts = [sorted(part) for part in nx.community.louvain_communities(nx.Graph(graph.subgraph(nodes)), seed=0)]
    if len(parts) == 1:
        return [parts[0][at : at + LARGEST] for at in range(0, len(parts[0]), LARGEST)]
    return [group for part in parts for group in ([part] if len(part) <= LARGEST else _find_communities(graph, part))]


def regroup(graph: "nx.Graph[int]", existing: list[list[int]]) -> list[list[int]]:
    """Group every node, largest group first, starting from the existing groups.

    Only a group that has just grown is split, and merging runs to its end, so regrouping the result changes nothing.
    """
    grouped = {node for group in existing for node in group}
    new = [node for node in graph if node not in grouped]
    groups = _merge_groups(graph, existing + _find_communities(graph, new))
    outgrown = [group for group in groups if len(group) > LARGEST and 0 < len(grouped.intersection(group)) < len(group)]
    if not outgrown:
        return groups
    parts = [part for group in outgrown for part in _find_communities(graph, group)]
    return _merge_groups(graph, [group for group in groups if group not in outgrown] + parts)


def _merge_groups(graph: "nx.Graph[int]", groups: list[list[int]]) -> list[list[int]]:
    partition = Partition(graph, groups)
    while partition.merge_related() or partition.merge_stranded():
        pass
    return sorted((sorted(group) for group in partition.members.values()), key=lambda group: (-len(group), group))


class Partition:
    """Groups of a graph's nodes, with the number of edges between each two."""

    def __init__(self, graph: "nx.Graph[int]", groups: Iterable[list[int]]) -> None:
        self.members = {min(group): list(group) for group in groups}
        self.links: dict[int, Counter[int]] = {key: Counter() for key in self.members}
        self.degree: Counter[int] = Counter()
        key_of = {node: key for key, group in self.members.items() for node in group}
        for source, target in graph.edges:
            one = key_of[source]
            other = key_of[target]
            self.degree.update((one, other))
            if one != other:
                self.links[one][other] += 1
                self.links[other][one] += 1
        self.total_degree = self.degree.total()

    def merge_related(self) -> bool:
        """Merge each group with the linked one that raises modularity most. Return whether any merged."""
        before = len(self.members)
        for key in self.smallest_first():
            gains = [(self.gain(key, other), other) for other in self.links[key] if self.fit(key, other)]
            gain, best = max(gains, default=(0, key))
            if gain > 0:
                self.merge(key, into=best)
        return len(self.members) < before

    def merge_stranded(self) -> bool:
        """Gather the slight groups that hang on one full group, such as a hub's leaves. Return whether any merged."""
        before = len(self.members)
        overflow: dict[int, int] = {}
        for key in reversed(self.smallest_first()):
            _count, closest = max(((count, other) for other, count in self.links[key].items()), default=(0, None))
            if closest is None or self.fit(key, closest):
                continue
            if self.is_slight(key) and closest in overflow and self.fit(key, overflow[closest]):
                self.merge(key, into=overflow[closest])
            else:
                overflow[closest] = key
        return len(self.members) < before

    def smallest_first(self) -> list[int]:
        return sorted(self.members, key=lambda key: (len(self.members[key]), key))

    def is_slight(self, key: int) -> bool:
        """Whether a group is too small to be a figure, or has no edge within it."""
        return len(self.members[key]) <= FEW or self.degree[key] == self.links[key].total()

    def gain(self, one: int, other: int) -> float:
        """The change in modularity from merging two groups, times a constant."""
        resolution = 1 if self.is_slight(one) or self.is_slight(other) else RESOLUTION
        return self.links[one][other] * self.total_degree - resolution * self.degree[one] * self.degree[other]

    def fit(self, one: int, other: int) -> bool:
        sizes = len(self.members[one]), len(self.members[other])
        return sum(sizes) <= (CROWDED if min(sizes) <= FEW else LARGEST)

    def merge(self, key: int, *, into: int) -> None:
        self.members[into] += self.members.pop(key)
        self.degree[into] += self.degree.pop(key, 0)
        for other, count in self.links.pop(key).items():
            del self.links[other][key]
            if other != into:
                self.links[other][into] += count
                self.links[into][other] += count
