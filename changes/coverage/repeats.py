"""Notices when a proposal, or an answer, says again what a change has retired."""

from collections.abc import Set
from datetime import datetime

from django.utils.translation import gettext as _

from changes.coverage.beside import find_changes_on, find_quoted
from changes.coverage.claims import find_retired_claims
from changes.coverage.covers import list_old_wordings
from changes.models import Change
from changes.state.conditions import IS_CURRENT
from changes.state.loading import has_changes
from changes.state.states import (
    ChangeState,
    deduplicate_changes,
    find_covered_passages,
    list_changes,
    resolve_superseded,
    select_changes_touching,
)
from spaces import quotes
from spaces.lib import limits, repositories
from spaces.models import Record, Space
from spaces.search.engine import Search
from spaces.search.query import Query
from spaces.search.query.terms import extract_required_terms
from spaces.search.scope import Scope

CANDIDATES = 12
MOST = 0.75


def find_contradicting_changes(space: Space, record: Record) -> list[ChangeState]:
    """The changes in force that cover a record, that retired what it repeats, or that bear on a passage it cites."""
    if not has_changes(space):
        return []
    covering = select_changes_touching(find_covered_passages(space, [record.pk]), record.pk)
    (cited,) = find_changes_on(space, [find_quoted(quotes.evidence().filter(owner=record))])
    repeated = find_repeated_changes(space, record.current.body)
    repeated_here = [each for each in repeated if not is_elsewhere(record, each.change.target.record)]
    return deduplicate_changes([*covering, *repeated_here, *cited])


def is_elsewhere(copy: Record, target: Record) -> bool:
    """Whether a copy belongs to another repository than a memory does. The same words may still be true there."""
    home = target.memory.repository if target.kind == Record.Kind.MEMORY else ""
    if not home or target.citations.filter(version__record=copy).exists():
        return False
    if copy.kind == Record.Kind.MEMORY:
        return repositories.is_other(copy.memory.repository, home)
    return bool(copy.thread and repositories.is_other(copy.thread.repository, home))


def find_repeated_changes(space: Space, text: str, as_of: datetime | None = None) -> list[ChangeState]:
    """The changes in force whose old statement a text repeats, in nearly the same words."""
    query = Query(text[: limits.QUERY], is_literal=True)
    ids = Search(space, query, IS_CURRENT).find_keys(Record.Kind.CHANGE, CANDIDATES, Scope(as_of=as_of))
    holding = resolve_superseded(space, ids, as_of)
    terms = extract_required_terms(text)
    changes = list(list_changes(space).filter(pk__in=holding))
    wordings = list_old_wordings(*changes)

    def is_repeated(change: Change) -> bool:
        latest = holding[change.pk].change
        olds = [old for _title, old in wordings[change.pk]] + [change.record.current.body] * (latest != change)
        new = extract_required_terms(latest.record.current.body)
        claims = (claim for old in olds for claim in find_retired_claims(old, change.record.current.body))
        return any(sides_with_old(terms, extract_required_terms(claim), new) for claim in claims)

    return deduplicate_changes(holding[each.pk] for each in changes if is_repeated(each))


def sides_with_old(terms: Set[str], old: Set[str], new: Set[str]) -> bool:
    """Whether a text's terms are mostly the old statement's, with what sets it apart from the new one."""
    holds_old = share(old, terms) >= MOST and (share(old - new, terms) >= 0.5 or old <= new)
    is_part_of_old = len(terms) > 1 and share(terms, old) >= MOST and share(old - new, terms) > 0
    return (holds_old or is_part_of_old) and (terms == old or share(new - old, terms) < 0.5)


def build_warnings(space: Space, record: Record) -> list[str]:
    return [
        f"It repeats or cites something that you have changed: {each.statement or each.heading}"
        for each in find_contradicting_changes(space, record)
    ]


def explain_hold(title: str) -> str:
    message = _("“%(title)s” repeats or cites something that you have changed. Read it, and decide it by itself.")
    return message % {"title": title}


def sides_with_new(change: Change, text: str) -> bool:
    """Whether a text has what sets a change's new statement apart from its target, and not the reverse."""
    terms = extract_required_terms(text)
    new = extract_required_terms(change.record.current.body)
    old = extract_required_terms(change.target.body[change.start : change.end])
    return share(new - old, terms) >= 0.5 > share(old - new, terms)


def share(part: Set[str], terms: Set[str]) -> float:
    return len(part & terms) / len(part) if part else 0
