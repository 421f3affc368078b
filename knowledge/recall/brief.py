"""What an agent should know as a session starts: all that a person has confirmed, and that holds here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import NamedTuple

from django.db.models import F, Q, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from changes.recall import Recall
from knowledge import suggestions
from knowledge.memories.scope import get_repository, list_same_repositories
from knowledge.models import Memory
from knowledge.recall.holding import Holding, load_holding
from knowledge.recall.items import RecallItem, drop_rejected, mask_items
from knowledge.recall.overruled import add_later_words, hide_overruled_titles
from knowledge.recall.rejections import Rejections
from spaces.lib import repositories
from spaces.models import Record, Space, Status, Thread
from spaces.search.scope import Scope

Kind = Memory.Kind

CONVERSATIONS = 3
GOES_ON = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|yes|yep|sure|thanks|please|go (?:on|ahead)|carry on|continue|proceed|next|do it)\b"
    r"|(?:ship|commit|push)(?: it)?\b|提交|继续|好的?|可以|谢谢|嗯|行|吧|\W)+"
)
PROMPTS_READ = 20
LOADED = 250  # More could not fit, even by title.
# Of two that have served equally well, the one that binds more goes first.
KINDS = (Kind.RULE, Kind.AGREEMENT, Kind.PREFERENCE, Kind.DECISION, Kind.WORKFLOW, Kind.EXPERIENCE, Kind.CONCEPT)


@dataclass(frozen=True)
class Brief:
    repository: str
    standing: list[Holding]
    others: list[Holding]
    unloaded: int  # how many more hold here
    last_prompts: list[RecallItem]


class Place(NamedTuple):
    """A memory's place in line. Less is earlier."""

    is_optional: bool
    is_general: bool
    demerit: float
    kind: int
    age: float
    key: int


def build_brief(space: Space, repository: str, as_of: datetime | None = None, *, thread: Thread | None = None) -> Brief:
    """Return the brief for the repository with this identity, or for none. `thread` is the session's own."""
    line = line_up(space, repository, as_of)
    standing = [each.key for each in line[:LOADED] if not each.is_optional]
    others = [each.key for each in line[:LOADED] if each.is_optional]
    return Brief(
        repository,
        load_holding(space, standing, as_of),
        load_holding(space, others, as_of),
        len(line[LOADED:]),
        find_last_prompts(space, repository, as_of, thread, only_tasks=True),
    )


def line_up(space: Space, repository: str, as_of: datetime | None) -> list[Place]:
    """Return the memories that hold here. A fact of no repository may be personal, so it must be standing."""
    # A change stays in force when the memory that it replaced is set aside.
    replaced = space.changes.filter(status=Status.ACCEPTED).values("target__record")
    holding = space.memories.filter(Q(status=Status.ACCEPTED) | Q(pk__in=replaced, merged_into=None))
    confirmed = holding.alias(stored=F("record__current__details"))
    confirmed = confirmed.annotate(named=Cast(KT("stored__lesson__scope__repository"), TextField()))
    wanted = confirmed.filter(Q(is_standing=True) | Q(kind__in=KINDS[:-1]) | Q(kind=Kind.CONCEPT, named__gt=""))
    wanted = wanted.filter(Q(is_standing=True) | Q(record__at__lte=as_of)) if as_of else wanted
    merits = {
        usage.pk: usage.merit for usage in space.usages.exclude(used=0, helpful=0, not_helpful=0, wrong=0, outdated=0)
    }
    identify = cache(repositories.identify)
    line = []
    for key, kind, is_standing, standing_in, named, updated_at in wanted.values_list(
        "pk", "kind", "is_standing", "standing_in", "named", "updated_at"
    ):
        home = standing_in if is_standing else identify(named or "")
        if not home or (repository and repositories.is_same(home, repository)):
            rank = KINDS.index(kind) if kind in KINDS else len(KINDS)
            line.append(Place(not is_standing, not home, -merits.get(key, 0), rank, -updated_at.timestamp(), key))
    return sorted([*line, *_line_up_deleted(space, repository)])


def _line_up_deleted(space: Space, repository: str) -> Iterator[Place]:
    """Yield the places of deleted memories, whose changes still hold."""
    placeholders = space.records.filter(kind=Record.Kind.DELETED, current__details__has_key="repository")
    for record in placeholders.select_related("current"):
        home = get_repository(record)
        if not home or (repository and repositories.is_same(home, repository)):
            yield Place(True, not home, 0, 0, -record.at.timestamp(), record.pk)


def find_last_prompts(
    space: Space,
    repository: str,
    as_of: datetime | None = None,
    thread: Thread | None = None,
    *,
    only_tasks: bool = False,
) -> list[RecallItem]:
    """Return the last words that still stand of each of the person's latest conversations, except `thread`."""
    scope = Scope(
        as_of=as_of,
        except_threads=frozenset([thread.pk] if thread else []),
        repositories=list_same_repositories(space, repository) if repository else None,
        except_scripted=True,
    )
    recall = Recall(space, "")
    rejections = Rejections(space)
    items: list[RecallItem] = []
    for _attempt in range(PROMPTS_READ):
        if len(items) == CONVERSATIONS or not (found := recall.find(Record.Kind.MESSAGE, 1, scope)):
            break
        record = found[0].record
        kept = list(drop_rejected(rejections, map(RecallItem, found)))
        add_later_words(space, kept, as_of)
        kept = [item for item in kept if not item.later]
        if only_tasks:
            kept = [item for item in kept if not GOES_ON.fullmatch(item.hit.text)]
            # What a change leaves of a prompt is seldom its task.
            kept = [item for item in kept if not (record.covers.exists() or _states_a_rule(space, item, item.hit.text))]
        if kept and record.thread_id:
            scope = replace(scope, except_threads=scope.except_threads | {record.thread_id})
        else:
            scope = replace(scope, except_records=scope.except_records | {record.pk})
        items += kept
    hide_overruled_titles(items)
    for item in items:
        item.hides_title |= _states_a_rule(space, item, item.title)
    return mask_items(items)


def _states_a_rule(space: Space, item: RecallItem, text: str) -> bool:
    """Whether a prompt states a rule, which may have been overturned since, or goes against a confirmed one."""
    if not item.repository:
        return False
    is_lasting = any(not each.is_hint for each in suggestions.find_statements(text, at_work=True))
    return is_lasting or bool(suggestions.Neighbours(space, text, item.repository).rival)
