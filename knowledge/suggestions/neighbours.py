"""Finds the memories and changes on a statement's subject, and the confirmed memory that it is most likely about."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from changes.recall import Recall
from changes.state.states import ChangeState
from knowledge.memories.scope import name_other_repository
from knowledge.models import Memory
from knowledge.suggestions import vetting
from knowledge.suggestions.stance import SURE_OVERLAP, Stance, read_stance
from knowledge.suggestions.terms import select_names
from spaces.lib import limits
from spaces.models import Record, Space, Status
from spaces.search.query import Query
from spaces.search.scope import Scope

MEMORIES = 8
LEAST_OVERLAP = 1  # It is worth asking the person about.


class Neighbour(NamedTuple):
    record: Record  # of a confirmed memory
    text: str  # what it says now: its own words, or those of its change
    overlap: float

    @property
    def stance(self) -> Stance:
        return read_stance(self.text)

    @property
    def is_sure(self) -> bool:
        return self.overlap >= SURE_OVERLAP


@dataclass
class Neighbours:
    space: Space
    text: str
    repository: str  # in which it holds, or "" for anywhere

    @property
    def stance(self) -> Stance:
        return read_stance(self.text)

    @cached_property
    def recall(self) -> Recall:
        query = Query(self.text[: limits.QUERY], by_meaning=False, is_literal=True, is_about_work=True)
        return Recall(self.space, query)

    @cached_property
    def memories(self) -> list[Memory]:
        """The likest that hold here: confirmed, waiting or rejected, but not retired by a change."""
        keys = self.recall.find_keys(Record.Kind.MEMORY, MEMORIES, Scope(with_unconfirmed=True))
        found = Memory.objects.of(self.space).in_bulk(keys)
        return [found[key] for key in keys if key in found and not vetting.holds_elsewhere(found[key], self.repository)]

    @cached_property
    def changes(self) -> list[ChangeState]:
        return [each for each in self.recall.find_changes() if not name_other_repository(each, self.repository)]

    @cached_property
    def confirmed(self) -> list[Neighbour]:
        # The longest has the others of its memory in it.
        texts = {each.change.target.record: each.body for each in sorted(self.changes, key=lambda each: len(each.body))}
        texts |= {each.record: each.body for each in self.memories if each.status == Status.ACCEPTED}
        return [
            Neighbour(record, text, self.stance.measure_overlap(read_stance(text)))
            for record, text in texts.items()
            if record.kind == Record.Kind.MEMORY and record.is_live
        ]

    @cached_property
    def nearest(self) -> Neighbour | None:
        """The confirmed memory on its subject. It is not sure if another is as near."""
        most = max([LEAST_OVERLAP, *(each.overlap for each in self.confirmed)])
        nearest = [each for each in self.confirmed if each.overlap == most]
        return nearest[0]._replace(overlap=LEAST_OVERLAP) if len(nearest) > 1 else next(iter(nearest), None)

    @cached_property
    def rival(self) -> Neighbour | None:
        """The confirmed memory on its subject, if both may not hold at once."""
        return self.nearest if self.is_at_odds or (self.stance.is_news and not self.stance.is_for_every_case) else None

    @property
    def breached(self) -> Neighbour | None:
        """The confirmed memory over whose subject, or over the very thing that it bans, the agent is reproached."""
        if not (self.stance.is_reproach and (rule := self.nearest)):
            return None
        return rule if rule.is_sure or select_names(self.stance.terms & rule.stance.objects) else None

    @property
    def is_at_odds(self) -> bool:
        return bool(self.nearest and self.stance.is_at_odds(self.nearest.stance))

    @property
    def sets_other_value(self) -> bool:
        return bool(self.nearest and self.stance.differs(self.nearest.stance))


def find_rival(proposal: Memory) -> Neighbour | None:
    """Return the confirmed memory that a proposal may replace. One repository's rule does not replace everyone's."""
    near = Neighbours(proposal.space, proposal.body, proposal.repository)
    is_same_subject = near.nearest and near.nearest.is_sure and not near.stance.is_for_every_case
    found = near.nearest if is_same_subject else near.rival
    return found if found and (found.record.memory.repository or not proposal.repository) else None


def find_contradicted(proposal: Memory) -> Neighbour | None:
    rival = find_rival(proposal)
    stance = read_stance(proposal.body)
    return rival if rival and (stance.contradicts(rival.stance) or stance.is_at_odds(rival.stance)) else None
