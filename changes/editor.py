"""What the owner does to a change in its pages: writing one, and choosing its copies."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

from changes.coverage.covers import RecordSpan, carry_along_quotes, copy_covers, cover, get_target, index_old_wording
from changes.coverage.titles import retitle
from changes.decisions import audit_retired_memories, check_may_decide
from changes.models import Change
from changes.services import Statement, accept, add_copies, continue_line, propose, reload_change
from changes.state.states import find_holding
from spaces import visibility
from spaces.lib import limits
from spaces.models import Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote, shareable
from spaces.text.outgoing import keep_quotes_secret, keep_secret
from spaces.transactions import write_transaction, writes


class Explainer(Protocol):
    def __call__(self, space: Space, statement: Statement, *, actor: Actor, private_to: int | None) -> Quote:
        """Save a statement as a source, and return all of it as a quote."""


def write(
    target: RecordSpan,
    statement: Statement,
    evidence: Quote | Explainer,
    copies: Iterable[RecordSpan],
    *,
    confirm: bool,
    actor: Actor,
    revision: int | None,
    only: bool = True,
) -> Change:
    """Save a change that the owner typed, with the copies that they ticked: `only` those, or the default ones too."""
    space = target.record.space
    passage = (target.start, target.end) if target.end else None
    old = target.record.current, target.start, target.text
    title, body = keep_secret(statement.title, statement.body, *old, title_limit=limits.CHANGE_TITLE)
    title, body = keep_quotes_secret(title, body, target.record, title_limit=limits.CHANGE_TITLE)
    statement = replace(statement, title=title, body=body)
    with write_transaction(space):
        holding = find_holding(space, target.record, passage)
        statement = continue_line(statement, holding.change if holding else None)
        author = target.record.private_to_id
        quote = evidence if isinstance(evidence, Quote) else evidence(space, statement, actor=actor, private_to=author)
        quote = quote if author else shareable(quote)  # To quote by hand is to share.
        change = propose(
            space, statement, target.record.current, quote, passage=passage, actor=actor, revision=revision
        )
        add_copies(change, copies)
        if only:
            _mark_chosen(change)
        if confirm:
            accept(change, actor=actor)
    return change


@writes
def set_copies(change: Change, copies: Iterable[RecordSpan], *, actor: Actor = OWNER) -> None:
    """Cover these copies, and lift the others that the owner could see."""
    change = reload_change(change)
    check_may_decide(change, actor)
    seen = [each for each in copy_covers(change) if not visibility.is_hidden(change.space, each.record)]
    offered = {RecordSpan(each.record, each.start, each.end): each for each in seen}
    copies = set(copies)
    lifted = [extent for extent in offered if extent not in copies and not extent.overlaps(get_target(change))]
    with carry_along_quotes(change), audit_retired_memories(change):
        change.covers.filter(pk__in=[offered[extent].pk for extent in lifted]).delete()
    add_copies(change, copies)
    _mark_chosen(change)
    index_old_wording(change)
    retitle(change, [extent.record for extent in lifted])


@writes
def accept_with_only(
    change: Change,
    copies: Iterable[RecordSpan],
    *,
    actor: Actor,
    revision: int | None,
    was: str | None,
    target: RecordSpan | None = None,
) -> None:
    """Confirm a change from its card, where the ticked copies are all that it is to cover.

    `target` is the passage of its target that the owner chose there.
    """
    if target:
        _set_passage(reload_change(change), target)
    set_copies(change, copies, actor=actor)
    accept(change, actor=actor, revision=revision, was=was)


def _set_passage(change: Change, target: RecordSpan) -> None:
    if change.status != Status.PENDING or target == get_target(change):
        return
    change.covers.filter(record=target.record, start__in=[change.start, target.start]).delete()
    change.start = target.start
    change.end = target.end
    change.save(update_fields=["start", "end"])
    cover(change, [target])


def _mark_chosen(change: Change) -> None:
    change.are_copies_chosen = True
    change.save(update_fields=["are_copies_chosen"])
