"""What an agent should know as a session starts."""

from dataclasses import dataclass, replace
from datetime import datetime

from changes.recall import Recall
from changes.state.states import ChangeState
from knowledge.memories import standing
from knowledge.memories.scope import list_same_repositories
from knowledge.recall.items import RecallItem, drop_rejected, mask_items
from knowledge.recall.ranking import add_changes
from knowledge.recall.rejections import Rejections
from spaces.lib import limits
from spaces.models import Record, Space, Thread
from spaces.search.hits import Hit
from spaces.search.scope import Scope

CONVERSATIONS = 3


@dataclass(frozen=True)
class Brief:
    repository: str
    standing: list[RecallItem]
    changes: list[ChangeState]  # in the place of standing memories
    last_prompts: list[RecallItem]


def build_brief(space: Space, repository: str, as_of: datetime | None = None, *, thread: Thread | None = None) -> Brief:
    """Return the brief for the repository with this identity, or for none. `thread` is the session's own."""
    always = standing.find_standing(space, repository, as_of)
    items = [RecallItem(Hit.opening(memory.record, limits.MEMORY_BODY)) for memory in always.memories]
    add_changes(space, items, as_of)
    scope = Scope(
        as_of=as_of,
        except_threads=frozenset([thread.pk] if thread else []),
        repositories=list_same_repositories(space, repository) if repository else None,
    )
    return Brief(repository, mask_items(items), always.changes, mask_items(_find_last_prompts(space, scope)))


def _find_last_prompts(space: Space, scope: Scope) -> list[RecallItem]:
    """Return the last words that still stand of each of the latest conversations."""
    recall = Recall(space, "")
    rejections = Rejections(space)
    items: list[RecallItem] = []
    while len(items) < CONVERSATIONS and (found := recall.find(Record.Kind.MESSAGE, 1, scope)):
        record = found[0].record
        kept = list(drop_rejected(rejections, map(RecallItem, found)))
        if kept and record.thread_id:
            scope = replace(scope, except_threads=scope.except_threads | {record.thread_id})
        else:
            scope = replace(scope, except_records=scope.except_records | {record.pk})
        items += kept
    return items
