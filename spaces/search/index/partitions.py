"""The part of the index that a search may read, and take its statistics from: the space's, and the acting person's."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from spaces import visibility
from spaces.db import postings
from spaces.db.postings import Term
from spaces.models import Space
from spaces.models.privacy import fetch_in_sight, in_sight_sql

_PARTITIONS = f"""
    SELECT id, kind, passage_count, total_length FROM spaces_partition part
    WHERE space_id = %(space)s AND {in_sight_sql("part")} ORDER BY id"""


@dataclass
class KindIndex:
    """The partitions of one kind of record, read as one. Most often there is only one."""

    kind: str
    keys: list[int] = field(default_factory=list)
    passage_count: int = 0
    total_length: int = 0
    terms: dict[str, Term] = field(default_factory=dict)  # those that have been looked up, and are there

    def get_terms(self, texts: Iterable[str]) -> list[Term]:
        """Return those of some terms that are here. `SpaceIndex.look_up` must have been given them."""
        return [self.terms[text] for text in sorted(self.terms.keys() & texts)]

    def look_up_rare(self, texts: Collection[str], most: int) -> list[Term]:
        terms: dict[str, Term] = {}
        for key in self.keys:
            for term in postings.look_up_rare(key, texts, most):
                _add_term(terms, term)
        return list(terms.values())

    def read_all(self, terms: list[Term]) -> dict[str, bytes]:
        return postings.read_all(self.keys, terms)

    def read_newest(self, term: Term, most: int) -> bytes:
        if len(self.keys) == 1:
            return postings.read_newest(self.keys[0], term, most)
        parts = [
            postings.read_newest(key, own, most) for key in self.keys for own in postings.look_up(key, [term.text])
        ]
        return postings.pack(sorted(postings.unpack(b"".join(parts)))[-most:])


class SpaceIndex:
    """A space's partitions, loaded once for a recall. Each term is looked up once, in all of them together."""

    def __init__(self, space: Space) -> None:
        self.kinds: dict[str, KindIndex] = {}
        self._by_key: dict[int, KindIndex] = {}
        self._looked_up: set[str] = set()
        for key, kind, passage_count, total_length in fetch_in_sight(_PARTITIONS, space=space.pk):
            if not visibility.hides_kind(space, kind):
                own = self._by_key[key] = self.kinds.setdefault(kind, KindIndex(kind))
                own.keys.append(key)
                own.passage_count += passage_count
                own.total_length += total_length

    def look_up(self, texts: Iterable[str]) -> None:
        new = set(texts) - self._looked_up
        self._looked_up |= new
        if new and self._by_key:
            for key, term in postings.look_up_in_all(self._by_key, new):
                _add_term(self._by_key[key].terms, term)

    def count(self, texts: Collection[str], *, except_kind: str = "") -> Counter[str]:
        """Return how many passages hold each of those terms that any does."""
        self.look_up(texts)
        counts: Counter[str] = Counter()
        for own in self.kinds.values():
            if own.kind != except_kind:
                counts.update({term.text: term.passages for term in own.get_terms(texts)})
        return counts

    def count_starting_with(self, start: str) -> Counter[str]:
        return postings.count_starting_with(self._by_key, start)


def _add_term(terms: dict[str, Term], term: Term) -> None:
    if other := terms.get(term.text):
        term = Term(term.text, term.passages + other.passages, term.newest + other.newest)
    terms[term.text] = term
