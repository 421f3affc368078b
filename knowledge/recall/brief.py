"""What an agent should know as a session starts."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from changes.recall import current_hits
from changes.state.states import ChangeState
from knowledge.memories import standing
from knowledge.memories.scope import list_repository_threads
from knowledge.recall.items import RecallItem, mask_items, without_rejected
from knowledge.recall.ranking import add_changes
from knowledge.recall.rejections import Rejections
from spaces.lib import limits
from spaces.models import Record, Space
from spaces.review.queues import count_pending
from spaces.search.hits import Hit

CONVERSATIONS = 3


@dataclass(frozen=True)
class Brief:
    repository: str
    standing: list[RecallItem]
    changes: list[ChangeState]  # in the place of standing memories
    last_prompts: list[RecallItem]
    pending: int


def build_brief(space: Space, repository: str, as_of: datetime | None = None, *, among: Q | None = None) -> Brief:
    """The brief for the repository with this identity, or for none. `among` is a condition on the last prompts."""
    always = standing.in_scope(space, repository, as_of)
    items = [RecallItem(Hit.opening(memory.record, limits.MEMORY_BODY)) for memory in always.memories]
    add_changes(space, items, as_of)
    recent = last_prompts(space, repository, as_of, among or Q())
    return Brief(repository, mask_items(items), always.changes, mask_items(recent), count_pending(space))


def last_prompts(space: Space, repository: str, as_of: datetime | None, among: Q) -> list[RecallItem]:
    """The last words that still stand of the latest conversations in a repository, or with none, of any."""
    if repository:
        among &= Q(record__thread__in=list_repository_threads(space, repository))
    rejections = Rejections(space)
    items: list[RecallItem] = []
    while len(items) < CONVERSATIONS and (found := current_hits(space, Record.Kind.MESSAGE, "", 1, as_of, among)):
        record = found[0].record
        kept = list(without_rejected(rejections, map(RecallItem, found)))
        among &= ~Q(record__thread=record.thread_id) if kept else ~Q(record=record)
        items += kept
    return items
