"""What the owner does to a change in its pages: writing one, and choosing its copies."""

from collections.abc import Iterable
from typing import Protocol

from changes.covers import Extent, copy_covers, following_quotes, index_old_wording
from changes.decisions import check_may_decide
from changes.models import Change
from changes.services import Statement, accept, add_copies, latest, propose
from changes.titles import retitle
from spaces import visibility
from spaces.access import OWNER, Actor
from spaces.models import Space
from spaces.quotes import Quote, shareable
from spaces.transactions import write_transaction, writes


class Explainer(Protocol):
    def __call__(self, space: Space, statement: Statement, *, actor: Actor, private_to: int | None) -> Quote:
        """Save a statement as a source, and return all of it as a quote."""


def write(
    target: Extent,
    statement: Statement,
    evidence: Quote | Explainer,
    copies: Iterable[Extent],
    *,
    confirm: bool,
    actor: Actor,
    revision: int | None,
) -> Change:
    """Save a change that the owner typed, with the copies that they ticked."""
    space, passage = target.record.space, (target.start, target.end) if target.end else None
    with write_transaction(space):
        author = target.record.private_to_id
        quote = evidence if isinstance(evidence, Quote) else evidence(space, statement, actor=actor, private_to=author)
        quote = quote if author else shareable(quote)  # To quote by hand is to share.
        change = propose(
            space, statement, target.record.current, quote, passage=passage, actor=actor, revision=revision
        )
        add_copies(change, copies)
        if confirm:
            accept(change, actor=actor)
    return change


@writes
def set_copies(change: Change, copies: Iterable[Extent], *, actor: Actor = OWNER) -> None:
    """Cover these copies, and lift the others that the owner could see."""
    change = latest(change)
    check_may_decide(change, actor)
    seen = [each for each in copy_covers(change) if not visibility.is_hidden(change.space, each.record)]
    offered = {Extent(each.record, each.start, each.end): each for each in seen if each.record != change.target.record}
    lifted = offered.keys() - (copies := set(copies))
    with following_quotes(change):
        change.covers.filter(pk__in=[offered[extent].pk for extent in lifted]).delete()
    add_copies(change, copies)
    index_old_wording(change)
    retitle(change, [extent.record for extent in lifted])


@writes
def accept_with_only(
    change: Change, copies: Iterable[Extent], *, actor: Actor, revision: int | None, was: str | None
) -> None:
    """Confirm a change from its card, where the ticked copies are all that it is to cover."""
    set_copies(change, copies, actor=actor)
    accept(change, actor=actor, revision=revision, was=was)
