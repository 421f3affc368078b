"""What is in a space's sky, and what joins it. Memories and notes are both named by the keys of their records."""

from dataclasses import dataclass

from django.db.models.functions import Coalesce

from knowledge.models import Source
from knowledge.notes import index
from knowledge.notes.links import list_linked_pairs
from spaces.lib import acting
from spaces.models import Citation, Space, Status

NOTE = "note"
Pair = tuple[int, int]


@dataclass(frozen=True)
class Contents:
    # A memory's kind, or NOTE.
    kinds: dict[int, str]
    relations: list[Pair]
    suggested: list[Pair]
    # From a note to the notes that it links to, and to the memories that cite it.
    links: list[Pair]

    def near(self, centre: int, *, with_notes: bool) -> set[int]:
        """The stars within two steps of one."""
        pairs = [*self.relations, *self.suggested, *(self.links if with_notes else ())]
        near = {centre}
        for _step in range(2):
            near |= {end for pair in pairs if not near.isdisjoint(pair) for end in pair}
        return near


@acting.shared_only()
def load_contents(space: Space) -> Contents:
    """The sky is the same for every member, so a private proposal is not in it."""
    index.catch_up(space)
    notes = dict.fromkeys(Source.objects.of(space).live_notes().values_list("pk", flat=True), NOTE)
    kinds = dict(space.memories.exclude(status=Status.ARCHIVED).values_list("pk", "kind")) | notes

    def relations(status: Status) -> list[Pair]:
        pairs = space.relations.filter(status=status).order_by("pk").values_list("source", "target")
        return [(one, other) for one, other in pairs if one in kinds and other in kinds]

    pairs = list_linked_pairs(space) | _list_citing_pairs(space) if notes else set()
    links = {(min(pair), max(pair)) for pair in pairs if pair[0] in notes and pair[1] in kinds and pair[0] != pair[1]}
    return Contents(kinds, relations(Status.ACCEPTED), relations(Status.PENDING), sorted(links))


def _list_citing_pairs(space: Space) -> set[Pair]:
    """Each cited record, or the latest text of its file, with the memory that cites it."""
    cited = Coalesce("version__record__replaced_by", "version__record")
    return set(Citation.objects.filter(owner__memory__space=space).values_list(cited, "owner"))
