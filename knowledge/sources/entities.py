"""Brings in a graph of entities and observations as sources, with pending memories and relations."""

from dataclasses import dataclass

from knowledge import memories
from knowledge.memories import wikilinks
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Relation
from knowledge.sources import documents
from knowledge.sources.documents import Document
from spaces.lib import limits
from spaces.lib.sentences import split
from spaces.models import Space, Status
from spaces.quotes import Quote
from spaces.transactions import writes


@dataclass(frozen=True)
class Entity:
    """An entity of an imported graph. Its document is a heading, then an observation a line."""

    document: Document


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    label: str


@writes
def save_entity(space: Space, entity: Entity) -> int:
    """Propose the observations that are new since the last import. Return how many memories that made."""
    old = documents.find_current_source(space, entity.document.path)
    source = documents.save(space, entity.document)
    known = set(old.body.splitlines() if old else ())
    heading, *lines = source.body.splitlines(keepends=True)
    # Servers append, so the new observations run from the first unknown one to the end.
    first_new = next((at for at, line in enumerate(lines or [heading]) if line.rstrip("\n") not in known), None)
    if first_new is None:
        return 0
    start = len("".join([heading, *lines[:first_new]])) if lines else 0
    before = space.memories.count()
    for low, high in split(source.body, limits.MEMORY_BODY, start):
        quotes = [Quote(source.record.current, *span) for span in split(source.body, limits.QUOTE, low, high)]
        memories.propose(
            space, Wording(source.title, source.body[low:high], Memory.Kind.CONCEPT), quotes, Memory.Author.IMPORT
        )
    return space.memories.count() - before


@writes
def save_link(space: Space, link: Link) -> bool:
    imported = space.memories.filter(author=Memory.Author.IMPORT).order_by("pk")
    source, target = (
        imported.filter(title_key=wikilinks.make_title_key(name)).first() for name in (link.source, link.target)
    )
    if not source or not target or source == target or source.outgoing.filter(target=target, label=link.label).exists():
        return False
    space.relations.create(
        source=source, target=target, label=link.label, origin=Relation.Origin.IMPORT, status=Status.PENDING
    )
    return True
