"""The partitions that a search may read, and take its statistics from: the space's own, and the acting person's."""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

from spaces import visibility
from spaces.db import postings
from spaces.db.postings import Term
from spaces.db.prepared import Prepared, parameter
from spaces.models import Partition, Space


class Size(NamedTuple):
    pk: int
    kind: str
    passage_count: int
    total_length: int


SIZES = Prepared(lambda: Partition.objects.filter(space=parameter("space")).values_list(*Size._fields))


def list_partitions(space: Space) -> list[Size]:
    return [
        partition
        for partition in map(Size._make, SIZES(space=space.pk))
        if not visibility.hides_kind(space, partition.kind)
    ]


class Partitions:
    """The partitions of one kind of record, read as one. Most often there is only one."""

    def __init__(self, space: Space, kind: str) -> None:
        sizes = [partition for partition in map(Size._make, SIZES(space=space.pk)) if partition.kind == kind]
        self.space_id, self.kind, self.keys = space.pk, kind, [partition.pk for partition in sizes]
        self.passage_count = sum(partition.passage_count for partition in sizes)
        self.total_length = sum(partition.total_length for partition in sizes)

    def __bool__(self) -> bool:
        return bool(self.keys)

    def look_up(self, texts: Collection[str]) -> list[Term]:
        return joined(postings.look_up(key, texts) for key in self.keys)

    def look_up_rare(self, texts: Collection[str], most: int) -> list[Term]:
        return joined(postings.look_up_rare(key, texts, most) for key in self.keys)

    def read_all(self, terms: list[Term]) -> dict[str, bytes]:
        first, *others = self.keys
        lists = postings.read_all(first, terms)
        for key in others:  # A term's row ids are those of all the partitions already.
            for text, older in postings.read_all(key, [term._replace(newest=b"") for term in terms]).items():
                lists[text] += older
        return lists

    def read_newest(self, term: Term, most: int) -> bytes:
        if len(self.keys) == 1:
            return postings.read_newest(self.keys[0], term, most)
        parts = [
            postings.read_newest(key, own, most) for key in self.keys for own in postings.look_up(key, [term.text])
        ]
        return postings.pack(sorted(postings.unpack(b"".join(parts)))[-most:])


def joined(groups: Iterable[list[Term]]) -> list[Term]:
    terms: dict[str, Term] = {}
    for term in chain.from_iterable(groups):
        other = terms.get(term.text)
        terms[term.text] = (
            Term(term.text, term.passages + other.passages, term.newest + other.newest) if other else term
        )
    return list(terms.values())
