"""Notes as an import makes them."""

from pathlib import PurePosixPath

from knowledge import memories
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from knowledge.sources import documents
from tests.support import make


def note(space, path, body="Text."):
    return documents.save(space, documents.Document(path, PurePosixPath(path).stem, body))


def retire(source):
    """As when its file has gone."""
    source.record.is_live = False
    source.record.save()


def memory_from(source, quote, title="Cited"):
    wording = Wording(title, quote, "concept")
    return memories.accept(memories.propose(source.space, wording, [make.quote(source, quote)], Memory.Author.AGENT))
