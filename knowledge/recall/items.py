"""One item of a recall across every kind of record."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from changes.state.states import ChangeState
from knowledge.memories.scope import get_repository
from knowledge.recall.rejections import Rejections
from spaces.lib.clauses import has_same_words
from spaces.lib.limits import is_repeated_in
from spaces.models import Record, Space
from spaces.search.hits import Hit
from spaces.search.ranking.strength import MatchStrength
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
class RecallItem:
    hit: Hit
    strength: MatchStrength = field(default_factory=lambda: MatchStrength(0, 0, 0, 0))
    rank: float = 0.0
    is_weak: bool = False
    is_elsewhere: bool = False  # It belongs to another repository than the one asked about.
    asked: Hit | None = None  # what an answer answered, without any covered passage
    rejection: str = ""  # the warning that it, or its question, holds words that a rejected proposal quoted
    hides_title: bool = False
    later: Hit | None = None  # the user's words that overrule it, though no change has been confirmed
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
        return "" if self.hides_title else self.record.heading

    @property
    def is_title_in_text(self) -> bool:
        return is_repeated_in(self.title, self.hit.text)

    @property
    def repository(self) -> str:
        return get_repository(self.record)

    @property
    def warning(self) -> str:
        """Why an agent should doubt it."""
        flag = self.record.kind == Record.Kind.MEMORY and self.record.memory.open_flag
        # A fact may have returned to what this says.
        is_outdated = any(not has_same_words(each.statement, self.hit.text) for each in self.changes)
        outdated = "Out of date where its changes say so." if is_outdated else ""
        overruled = "What the user said next may overrule this." if self.later else ""
        return " ".join(filter(None, [flag.warning if flag else "", outdated, overruled, self.rejection]))


def warn_of_rejected(space: Space, items: Iterable[RecallItem]) -> Iterator[RecallItem]:
    """For a recall that was asked for: say which words were rejected."""
    rejections = Rejections(space)
    return (replace(item, rejection=rejections.warn(item.asked or item.hit)) for item in items)


def drop_rejected(rejections: Rejections, items: Iterable[RecallItem]) -> Iterator[RecallItem]:
    """For what is given unasked: leave rejected words out, of titles and of answers' questions too.

    A turn that they overruled goes with them, since it must not be given alone.
    """
    for item in items:
        hit = rejections.cut_from(item.hit)
        asked = item.asked and rejections.cut_from(item.asked)
        later = item.later and rejections.cut_from(item.later)
        if hit and (asked or not item.asked) and (later == item.later or not item.record.thread):
            hides_title = item.hides_title or (bool(item.record.thread) and rejections.is_in_title(item.title))
            yield replace(item, hit=hit, asked=asked, later=later, hides_title=hides_title)


def mask_items(items: Iterable[RecallItem]) -> list[RecallItem]:
    """Return items as an agent may see them, without those that matched only by a secret."""
    masked = []
    for item in items:
        hit = mask_hit(item.hit)
        asked = item.asked and mask_hit(item.asked)
        is_found_by_secret_question = item.asked and not asked and not item.hit.score
        if hit and not is_found_by_secret_question:
            masked.append(replace(item, hit=hit, asked=asked, later=item.later and mask_hit(item.later)))
    return masked
