"""The recall across kinds: memories, past words, answers, summary items and sources, ranked together.

Each kind keeps its own order. How much of the query its best hit holds places it among the rest.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from changes.coverage import answers
from changes.coverage.beside import find_changes_beside
from changes.recall import Recall
from changes.state.states import ChangeState
from knowledge.memories.scope import binds_only_elsewhere, list_repositories, select_changes_in_scope
from knowledge.recall import exchanges, relevance
from knowledge.recall.cited import fold_into_memories
from knowledge.recall.items import KIND_NAMES, RecallItem
from knowledge.recall.owners import attach_owners
from spaces.lib import repositories
from spaces.models import Record, Space
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.search.query import Query
from spaces.search.ranking.scoring import WHOLE
from spaces.search.ranking.selection import alternate
from spaces.search.scope import EVERYTHING, Scope
from spaces.visibility import CHAT_KINDS

Kind = Record.Kind

PER_KIND = 20
# What the owner confirmed or said counts for more than raw material, which is also longer and so matches more easily.
KIND_WEIGHTS = {Kind.MEMORY: 1.4, Kind.MESSAGE: 1.0, Kind.SUMMARY_ITEM: 1.0, Kind.SOURCE: 0.9, Kind.ANSWER: 0.7}
ELSEWHERE = 0.6


@dataclass(frozen=True)
class Found:
    items: list[RecallItem]
    changes: list[ChangeState]  # those that match the query itself; an item has its own


def recall_items(
    recall: Recall,
    limit: int,
    scope: Scope = EVERYTHING,
    *,
    kinds: Collection[str] = (),
    repository: str = "",
    with_weak: bool = False,
) -> Found:
    """Return the best items first, with another repository's last."""
    items = rank_items(recall, kinds or KIND_NAMES, max(limit, PER_KIND), scope, repository)
    items = [item for item in items if with_weak or not item.is_weak][:limit]
    add_changes(recall.space, items, scope.as_of)
    return Found(items, select_changes_in_scope(recall.find_changes(as_of=scope.as_of), repository))


def rank_items(
    recall: Recall, kinds: Collection[str], size: int, scope: Scope, repository: str = ""
) -> list[RecallItem]:
    """Return up to `size` items of each kind in one order, with the weak ones last."""
    kinds = list(filter(recall.query.filters.allows, kinds))
    items = _gather(recall, kinds, size, scope, repository)
    for item in items:
        item.is_elsewhere = repositories.is_other(item.repository, repository)
        item.rank *= KIND_WEIGHTS[Kind(item.record.kind)] * (ELSEWHERE if item.is_elsewhere else 1)
        is_echo = Kind.ANSWER in kinds and relevance.only_repeats_query(item.hit, recall.query)
        item.is_weak = is_echo or not relevance.is_relevant(item.hit, recall.strength)
    items = fold_into_memories(items, recall.strength)
    relevance.weigh_against_best(items, recall.query)
    has_exact = any(item.hit.coverage > WHOLE for item in items)
    items.sort(key=lambda item: (item.is_weak, has_exact and item.hit.is_guess, item.is_elsewhere, -item.rank))
    return _lift_time_as_words(items, recall.query) if recall.query.time_term else items


def add_changes(space: Space, items: list[RecallItem], as_of: datetime | None) -> None:
    for kind in {item.record.kind for item in items}:
        own = [item for item in items if item.record.kind == kind]
        hits = [item.hit for item in own]
        if kind == Kind.ANSWER:
            found = dict(enumerate(answers.find_answer_changes(space, hits, as_of)))
        else:
            found = find_changes_beside(space, hits, as_of)
        for position, changes in found.items():
            own[position].changes = changes


def _gather(recall: Recall, kinds: Collection[str], size: int, scope: Scope, repository: str) -> list[RecallItem]:
    """Return the items of some kinds, but no memory that binds only another repository."""
    searched = [kind for kind in KIND_NAMES if kind in kinds or (kind == Kind.MESSAGE and Kind.ANSWER in kinds)]
    found = {kind: _to_items(hits, recall) for kind, hits in _search(recall, searched, size, scope, repository).items()}
    if Kind.ANSWER in found:
        found[Kind.ANSWER] = exchanges.join_with_questions(recall, scope, found[Kind.ANSWER], found[Kind.MESSAGE])
    if Kind.MESSAGE in found:
        exchanges.add_tasks(recall, scope, found, repository)
    items = [item for kind, own in found.items() if kind in kinds for item in own]
    attach_owners([item.record for item in items])
    return [item for item in items if not binds_only_elsewhere(item.record, repository)]


def _search(recall: Recall, kinds: list[str], size: int, scope: Scope, repository: str) -> dict[str, list[Hit]]:
    """Other repositories' conversations are searched apart, so that they cannot crowd out this one's."""
    names = list_repositories(recall.space) if repository else []
    others = frozenset(name for name in names if repositories.is_other(name, repository))
    found = recall.find_all(kinds, size, replace(scope, except_repositories=others))
    if others:
        chat_kinds = [kind for kind in kinds if kind in CHAT_KINDS]
        for kind, hits in recall.find_all(chat_kinds, size, replace(scope, repositories=others)).items():
            found[kind] += hits
    return found


def _to_items(hits: list[Hit], recall: Recall) -> list[RecallItem]:
    """Put the scores of one kind on the scale that all kinds share."""
    items = [RecallItem(hit, recall.strength.measure(hit.held)) for hit in hits]
    top = max((hit.score for hit in hits), default=0)
    scale = max((max(item.strength.share, item.hit.likeness_of_meaning) for item in items), default=0)
    for item in items:
        is_listed_by_date = not top or (recall.query.names_only_time and not item.hit.score)
        item.rank = 1 if is_listed_by_date else max(scale, 0.01) * item.hit.score / top
    return items


def _lift_time_as_words(items: list[RecallItem], query: Query) -> list[RecallItem]:
    """Give every other place to what has the words of the query's time, which all that was said then outranks."""
    worded = []
    others = []
    for item in items:
        if query.time_term in analyse(item.hit.text) and not relevance.only_repeats_query(item.hit, query):
            worded.append(replace(item, is_weak=False))
        else:
            others.append(item)
    strong = [item for item in others if not item.is_weak]
    return [*alternate(strong, worded), *others[len(strong) :]]
