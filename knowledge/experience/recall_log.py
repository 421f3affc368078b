"""The log of agents' recalls. A recall is a read, so it never waits long for the write lock to log itself."""

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import OperationalError
from django.db.models import F
from django.utils import timezone

from knowledge.models import AgentRecall, Memory, ServedMemory, ServedRecord, Usage
from spaces.db import bulk
from spaces.db.faults import is_busy
from spaces.db.lists import any_of
from spaces.lib import acting, credentials
from spaces.models import Record, Space
from spaces.models.actor import Actor
from spaces.search.hits import Hit
from spaces.transactions import SpaceDeletedError, write_transaction

LOG_SIZE = 500  # for each person and tool, so that a chatty one cannot push out a recall that awaits feedback
WAIT_SECONDS = 0.2
LULL = timedelta(seconds=0.1)
LONGEST_UNSAVED = timedelta(seconds=3)
TOOL_WITH_ID = "memory_recall"
# The tools whose results an agent is asked to give feedback on. Only they count towards a memory's recalls.
RATED_TOOLS = (TOOL_WITH_ID, "recall")


class Served(NamedTuple):
    record_id: int
    is_memory: bool
    score: float = 0
    is_strong: bool = True

    @classmethod
    def of(cls, hit: Hit) -> "Served":
        return cls(hit.record.pk, hit.record.kind == Record.Kind.MEMORY, hit.likeness)


Entry = tuple[AgentRecall, list[Served]]
# The recalls that this process has answered and not yet saved. The worker saves them, also as the process stops.
unsaved: deque[Entry] = deque(maxlen=LOG_SIZE)


def log(
    space: Space, actor: Actor, tool: str, query: str, served: Iterable[Served], scope: dict[str, Any] | None = None
) -> AgentRecall:
    """Log a recall: soon, or at once if the agent is given its id, which it may take to another process."""
    recall = AgentRecall(space_id=space.pk, tool=tool, task=query, scope=scope or {}, **actor.fields)
    if actor.kind == Actor.Kind.AGENT:
        unsaved.append((recall, list({each.record_id: each for each in served}.values())))
    if tool == TOOL_WITH_ID:
        save_if_free(space.pk)
    return recall


def save_in_a_lull(*, is_last_chance: bool) -> None:
    """Save once the agent has paused. Agents ask in bursts, and a save in the midst of one slows the next answer."""
    if not (times := [recall.at for recall, _served in unsaved.copy()]):
        return
    now = timezone.now()
    if is_last_chance or now - times[-1] > LULL or now - times[0] > LONGEST_UNSAVED or len(times) > LOG_SIZE // 2:
        save_if_free()


def save_if_free(only: int | None = None) -> None:
    try:
        save_unsaved(WAIT_SECONDS, only=only)
    except OperationalError as error:
        if not is_busy(error):
            raise


@acting.unrestricted()
def save_unsaved(wait: float | None = None, *, only: int | None = None) -> None:
    """Save each space's recalls, or `only` one's, under its own lock. One lock for all would stop every writer."""
    by_space = {recall.space_id: recall for recall, _served in unsaved.copy() if only in (None, recall.space_id)}
    for recall in by_space.values():
        try:
            with write_transaction(recall, wait=wait):
                if entries := _take(recall.space_id):
                    _save(entries)
        except SpaceDeletedError:
            _take(recall.space_id)


def _take(space_id: int) -> list[Entry]:
    entries = [entry for entry in unsaved.copy() if entry[0].space_id == space_id]
    for entry in entries:
        with suppress(ValueError):  # Newer ones may have pushed it out.
            unsaved.remove(entry)
    return entries


def _save(entries: list[Entry]) -> None:
    """Save one space's recalls, except those that found something which has been deleted since."""
    with write_transaction(first := entries[0][0]):
        keys = {each.record_id for _recall, served in entries for each in served}
        alive = set(Record.objects.filter(pk__in=any_of(keys)).values_list("pk", flat=True))
        entries = [(recall, served) for recall, served in entries if all(each.record_id in alive for each in served)]
        for recall, _served in entries:
            recall.task = credentials.mask(recall.task)[0]
        bulk.insert([recall for recall, _served in entries])
        pairs = [(recall.pk, each) for recall, served in entries for each in served]
        bulk.insert([ServedRecord(recall_id=pk, record_id=each.record_id) for pk, each in pairs if not each.is_memory])
        bulk.insert(
            [
                ServedMemory(recall_id=pk, memory_id=each.record_id, score=each.score, is_strong=each.is_strong)
                for pk, each in pairs
                if each.is_memory
            ]
        )
        for recall, served in entries:
            memories = [Memory(pk=each.record_id, space_id=first.space_id) for each in served if each.is_memory]
            if memories and recall.tool in RATED_TOOLS:
                count(memories, "recalled")
        for tool, person in {(recall.tool, recall.private_to_id) for recall, _served in entries}:
            logged = AgentRecall.objects.filter(space=first.space_id, tool=tool, private_to=person)
            if oldest := list(logged.order_by("-pk").values_list("pk", flat=True)[LOG_SIZE:]):
                AgentRecall.objects.filter(pk__in=oldest).delete()


def count(memories: Sequence[Memory], *totals: str) -> None:
    """Add one to running totals of each memory."""
    Usage.objects.bulk_create(
        [Usage(memory_id=memory.pk, space_id=memory.space_id) for memory in memories], ignore_conflicts=True
    )
    Usage.objects.filter(memory__in=memories).update(**{total: F(total) + 1 for total in totals})
