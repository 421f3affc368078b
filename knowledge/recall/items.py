"""One item of a recall across every kind of record."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from changes.states import ChangeState
from knowledge.recall.scope import repository_of
from spaces.models import Record
from spaces.search.hits import Hit
from spaces.search.strength import Strength
from spaces.text.outgoing import mask_hit

# The name of each kind of record, for agents.
KIND_NAMES = {
    Record.Kind.MEMORY.value: "memory",
    Record.Kind.MESSAGE.value: "said",
    Record.Kind.ANSWER.value: "answer",
    Record.Kind.SUMMARY_ITEM.value: "summary",
    Record.Kind.SOURCE.value: "source",
}


@dataclass
class Item:
    hit: Hit
    strength: Strength = field(default_factory=lambda: Strength(0, 0, 0, 0))
    rank: float = 0.0
    is_weak: bool = False
    is_elsewhere: bool = False  # It belongs to another repository than the one asked about.
    asked: Hit | None = None  # what an answer answered, without any covered passage
    changes: list[ChangeState] = field(default_factory=list)

    @property
    def record(self) -> Record:
        return self.hit.record

    @property
    def question(self) -> str:
        return self.asked.text if self.asked else ""

    @property
    def is_guess(self) -> bool:
        return self.is_elsewhere or (self.strength.words < 2 and self.strength.share < 0.99)

    @property
    def title(self) -> str:
        return self.record.heading

    @property
    def repository(self) -> str:
        return repository_of(self.record)

    @property
    def warning(self) -> str:
        """Why an agent should doubt it."""
        flag = self.record.kind == Record.Kind.MEMORY and self.record.memory.open_flag
        outdated = "Partly out of date: read its changes." if self.changes else ""
        return " ".join(filter(None, [flag.warning if flag else "", outdated]))


def mask_items(items: Iterable[Item]) -> list[Item]:
    """Return items as an agent may see them, without those that matched only by a secret."""
    masked = []
    for item in items:
        hit = mask_hit(item.hit)
        asked = item.asked and mask_hit(item.asked)
        is_found_by_secret_question = item.asked and not asked and not item.hit.score
        if hit and not is_found_by_secret_question:
            masked.append(replace(item, hit=hit, asked=asked))
    return masked
