"""Chat's items in the review inbox."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from changes.coverage.repeats import build_warnings, find_contradicting_changes
from chat.models import Summary
from chat.summaries import services
from spaces import quotes
from spaces.models import Space, Status
from spaces.review.queues import Description, Queue


class SummaryQueue(Queue[Summary]):
    name = "summary"
    label = _("Summary")
    card_template = "chat/cards/summary.html"
    rules = services.SUMMARY_RULES
    title_field = "session__thread__title"
    author_field = "session__private_to"

    def pending(self, space: Space) -> QuerySet[Summary]:
        return self.rules.items(space).filter(status=Status.PENDING)

    def card(self, item: Summary) -> dict[str, Any]:
        points = [
            (point, quotes.get_context(point.record), find_contradicting_changes(item.space, point.record))
            for point in services.list_items(item)
        ]
        return {"summary": item, "points": points}

    def describe(self, item: Summary) -> Description:
        points = list(services.list_items(item))
        return Description(
            "\n".join(f"{point.get_role_display()}: {point.body}" for point in points),
            [citation for point in points for citation in point.record.citations.all()],
            warnings=[warning for point in points for warning in build_warnings(item.space, point.record)],
        )
