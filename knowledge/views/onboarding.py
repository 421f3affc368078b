"""How far a new space has come."""

from dataclasses import dataclass

from knowledge.models import Source
from spaces.models import Space, Status

SETTLED = 5


@dataclass(frozen=True)
class Progress:
    has_material: bool
    has_memories: bool
    has_confirmed: bool
    has_agent: bool


def check_first_steps(space: Space) -> Progress | None:
    """A new space's first steps so far, or None once it needs no more guidance."""
    confirmed = space.memories.filter(status=Status.ACCEPTED)[:SETTLED].count()
    if confirmed >= SETTLED:
        return None
    by_agent = space.sources.filter(channel__in=Source.AGENT_CHANNELS)
    has_agent = by_agent.exists() or space.agent_recalls.exists()
    has_material = space.sources.exists() or space.threads.exists()
    has_memories = space.memories.exclude(status=Status.ARCHIVED).exists()
    return None if confirmed and has_agent else Progress(has_material, has_memories, bool(confirmed), has_agent)
