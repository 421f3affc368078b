"""Keeps private tags around a wording for as long as it repeats what is masked in a memory's quotes."""

from changes.services import after_tagging
from knowledge.memories.revising import revise
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from spaces.lib import limits
from spaces.lib.private_text import ANY_COPY
from spaces.models import Record
from spaces.models.actor import Actor
from spaces.text.outgoing import keep_secret


def fit_tags(title: str, body: str, memory: Record, title_limit: int = limits.TITLE) -> tuple[str, str]:
    """Return a title and a body with the tags that they need now. Those that a person typed stay."""
    title, body = (ANY_COPY.sub(r"\1", text) for text in (title, body))
    quotes = [(each.version, each.start, each.quote) for each in memory.citations.select_related("version__record")]
    if not ANY_COPY.search(memory.current.body):  # It may have secrets of its own.
        quotes.append((memory.current, 0, memory.current.body))
    for quote in quotes:
        title, body = keep_secret(title, body, *quote, title_limit=title_limit)
    return title, body


def retag(memory: Memory, actor: Actor) -> None:
    """The caller holds the transaction."""
    before = memory.record.current
    title, body = fit_tags(memory.title, memory.body, memory.record)
    if (title, body) != (memory.title, memory.body):
        revise(memory, Wording(title, body, memory.kind, memory.lesson.extras), actor)
        after_tagging(memory.record, before)
