"""Reads a space's messages for statements, the best first, in memory that does not grow with the space."""

from collections.abc import Iterator
from datetime import datetime
from heapq import nlargest
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Substr

from knowledge.suggestions.statements import READ, Statement, find_statements
from spaces import visibility
from spaces.models import Record, Space, Version

# How many are kept from one reading. Another follows only if nearly all of them are turned down.
POOL = 2_000
ROWS = 200
BY_RANK = attrgetter("rank")


class Rank(NamedTuple):
    """Greater is better. Of two that weigh the same, the later one is likelier to hold still."""

    weight: int
    said_at: datetime
    version_id: int
    earliness: int


class Candidate(NamedTuple):
    rank: Rank
    statement: Statement
    repository: str  # the one that it holds in, or "" for anywhere


def list_readable_messages(space: Space) -> QuerySet[Version]:
    """The texts of the user's messages, but for those whose recall is off, and those that a script sent."""
    visible = visibility.is_visible("record", chat_recall=space.chat_recall)
    return Version.objects.filter(
        visible,
        record__thread__is_scripted=False,
        record__space=space,
        record__kind=Record.Kind.MESSAGE,
        record__is_live=True,
    )


def _find_candidates(messages: QuerySet[Version]) -> Iterator[Candidate]:
    rows = messages.values_list("pk", "record__at", "record__thread__repository", Substr("body", 1, READ))
    for pk, at, held_in, body in rows.iterator(ROWS):
        for statement in find_statements(body, at_work=bool(held_in)):
            repository = held_in if statement.is_local else ""
            yield Candidate(Rank(statement.cue.weight, at, pk, -statement.start), statement, repository)


def rank_candidates(messages: QuerySet[Version]) -> Iterator[Candidate]:
    pool = _pick_best(_find_candidates(messages))
    yield from pool
    while len(pool) == POOL:
        last = pool[-1].rank
        pool = _pick_best(each for each in _find_candidates(messages) if each.rank < last)
        yield from pool


def _pick_best(candidates: Iterator[Candidate]) -> list[Candidate]:
    """The best POOL, in order. A statement that was made many times takes one place."""
    pool: list[Candidate] = []
    while more := list(islice(candidates, POOL)):
        worst_first = sorted([*pool, *more], key=BY_RANK)
        distinct = {(each.statement.key, each.repository): each for each in worst_first}
        pool = nlargest(POOL, distinct.values(), key=BY_RANK)
    return pool
