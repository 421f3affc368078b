"""What recall finds for a message, which a page shows in place of a reply while no model is ready."""

from dataclasses import dataclass

from django.db.models import Q

from changes.state.states import ChangeState
from chat.models import Message
from chat.replies.context import build_query
from knowledge.recall.items import RecallItem
from knowledge.recall.ranking import ENOUGH_SHARE, PER_KIND, recall
from spaces.models import Record, Space
from spaces.search.query import Query
from spaces.search.ranking.strength import StrengthScorer

SHOWN = 5


@dataclass(frozen=True)
class Listing:
    leading: list[ChangeState]  # those that match well, and so stand where their targets would have
    items: list[RecallItem]
    changes: list[ChangeState]  # the rest, unless they are beside an item


def list_matches(question: Message) -> Listing:
    """The best items, but not the message itself, nor an earlier asking in the same words."""
    space, query = question.session.space, build_query(question)
    found = recall(space, query, PER_KIND, among=~Q(record=question.pk), once=True)
    asked = (Record.Kind.MESSAGE, question.body.strip())
    items = [item for item in found.items if (item.record.kind, item.hit.text.strip()) != asked][:SHOWN]
    leading = select_strong_matches(space, query, found.changes)
    shown = {each.change.pk for each in (*leading, *(change for item in items for change in item.changes))}
    return Listing(leading, items, [each for each in found.changes if each.change.pk not in shown])


def select_strong_matches(space: Space, query: Query, changes: list[ChangeState]) -> list[ChangeState]:
    """Recall gives any change that shares a word with the query. These hold as much of it as an item must."""
    if not changes:
        return []
    scorer = StrengthScorer(space, query)
    wordings = ((each, f"{each.title}\n{each.body}\n{each.old_title}\n{each.old_text}") for each in changes)
    return [each for each, wording in wordings if scorer.measure(scorer.held_by(wording)).share >= ENOUGH_SHARE]
