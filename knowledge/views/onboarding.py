"""How far a new space has come."""

from dataclasses import dataclass

from knowledge.models import Memory, Source
from spaces.models import Space, Status
from spaces.search.embeddings import state as embeddings

SETTLED = 5


@dataclass(frozen=True)
class Progress:
    has_material: bool
    has_memories: bool
    has_confirmed: bool
    has_agent: bool
    has_rules: bool
    has_correction: bool
    has_embeddings: bool


def check_first_steps(space: Space) -> Progress | None:
    """A new space's first steps so far, or None once it needs no more guidance."""
    confirmed = space.memories.filter(status=Status.ACCEPTED)[:SETTLED].count()
    by_agent = space.sources.filter(channel__in=Source.AGENT_CHANNELS)
    has_agent = space.hook_events.exists() or by_agent.exists() or space.agent_recalls.exists()
    suggested = space.suggestions.filter(memory__isnull=False)
    has_correction = suggested.filter(memory__author=Memory.Author.XINGXI, memory__status=Status.ACCEPTED).exists()
    if confirmed >= SETTLED or (has_agent and has_correction):
        return None
    return Progress(
        has_material=space.sources.exists() or space.threads.exists(),
        has_memories=space.memories.exclude(status=Status.ARCHIVED).exists(),
        has_confirmed=bool(confirmed),
        has_agent=has_agent,
        has_rules=suggested.filter(memory__author=Memory.Author.IMPORT).exists(),
        has_correction=has_correction,
        has_embeddings=bool(embeddings.get_choice()),
    )
