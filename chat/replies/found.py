"""What recall finds for a message, which a page shows in place of a reply while no model is ready."""

from dataclasses import dataclass

from changes.recall import Recall
from changes.state.states import ChangeState
from chat.models import Message
from chat.replies.context import build_query
from knowledge.recall.items import RecallItem
from knowledge.recall.ranking import PER_KIND, recall_items
from knowledge.recall.relevance import ENOUGH_SHARE
from spaces.models import Record
from spaces.search.ranking.strength import StrengthScorer
from spaces.search.scope import Scope

SHOWN = 5


@dataclass(frozen=True)
class Listing:
    leading: list[ChangeState]  # those that match well, and so stand where their targets would have
    items: list[RecallItem]
    changes: list[ChangeState]  # the rest, unless they are beside an item


def list_matches(question: Message) -> Listing:
    """The best items, but not the message itself, nor an earlier asking in the same words."""
    recall = Recall(question.session.space, build_query(question))
    found = recall_items(recall, PER_KIND, Scope(except_records=frozenset([question.pk]), one_per_source=True))
    asked = (Record.Kind.MESSAGE, question.body.strip())
    items = [item for item in found.items if (item.record.kind, item.hit.text.strip()) != asked][:SHOWN]
    leading = _select_strong_matches(recall.strength, found.changes)
    shown = {each.change.pk for each in (*leading, *(change for item in items for change in item.changes))}
    return Listing(leading, items, [each for each in found.changes if each.change.pk not in shown])


def _select_strong_matches(scorer: StrengthScorer, changes: list[ChangeState]) -> list[ChangeState]:
    """Recall gives any change that shares a word with the query. These hold as much of it as an item must."""
    wordings = ((each, f"{each.title}\n{each.body}\n{each.old_title}\n{each.old_text}") for each in changes)
    return [each for each, wording in wordings if scorer.measure(scorer.held_by(wording)).share >= ENOUGH_SHARE]
