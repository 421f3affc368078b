"""Changes in the review inbox."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from changes.copies.offers import find_copies, find_ticked
from changes.coverage import passages
from changes.coverage.covers import get_target
from changes.decisions import CHANGE_RULES
from changes.models import Change
from changes.state import states
from spaces import quotes
from spaces.lib.times import iso
from spaces.models import Space, Status
from spaces.review.queues import Description, Queue
from spaces.text import records
from spaces.visibility import is_visible


class ChangeQueue(Queue[Change]):
    name = "change"
    label = _("Change")
    card_template = "changes/card.html"
    rules = CHANGE_RULES
    id_field = "record__uuid"
    title_field = "record__current__title"
    author_field = "record__private_to"
    listed_fields = {
        "own_kind": "kind",
        "private_to": "record__private_to",
        "target_private_to": "target__record__private_to",
    }
    kind_labels = dict(Change.Kind.choices)
    is_grouped = True

    def pending(self, space: Space) -> QuerySet[Change]:
        """The changes to decide on. One that rests on hidden chat has no text to read, and waits until it has."""
        visible = (is_visible(path, chat_recall=space.chat_recall) for path in ("target__record", "evidence"))
        return states.list_changes(space).filter(*visible, needs_decision=True)

    def card(self, item: Change) -> dict[str, Any]:
        context = build_comparison_context(item)
        if context["change_state"].state == Change.State.PENDING:
            context["copies"] = find_copies(item.space, get_target(item), item)
            context["needs_choice"] = passages.needs_choice(item)
            context |= passages.describe_choices(get_target(item), is_chosen=not context["needs_choice"])
        return context

    def describe(self, item: Change) -> Description:
        state = states.get_state(item)
        context = [("Old statement", state.old_text), ("Takes effect", iso(item.effective_at)), ("State", state.state)]
        if states.is_stale(item):
            context.insert(1, ("Edited since, to", item.target.record.current.body))
        if state.state == Change.State.PENDING:
            context += [("Also retires", copy.text) for copy in find_ticked(item)]
        if later := states.find_overtaking(state):
            context.append(("A later change holds, and will stay", later.statement))
        warnings = list(filter(None, [self.rules.bulk_hold_reason(item)]))
        return Description(state.statement, list(quotes.evidence().filter(owner=item.record)), context, warnings)


def build_comparison_context(change: Change) -> dict[str, Any]:
    """The context of changes/parts/comparison.html."""
    return {
        "change": change,
        "change_state": (change_state := states.get_state(change)),
        "proposer": records.find_proposer(change.record),
        "in_host": records.find_decision_in_host(change.record),
        "confirmer": records.find_confirmer(change.record) if change.status == Status.ACCEPTED else None,
        "later": states.find_overtaking(change_state),
        "is_stale": states.is_stale(change),
        "old_evidence": quotes.get_context(change_state.old.version.record)[:2] if change_state.old else [],
        "evidence": quotes.get_context(change.record),
    }
