"""Knowledge's items in the review inbox."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from knowledge import likeness, memories, wikilinks
from knowledge.models import Memory
from spaces import quotes
from spaces.models import Space, Status
from spaces.review import Queue


class MemoryQueue(Queue[Memory]):
    name = "memory"
    label = _("Memory")
    card_template = "knowledge/cards/memory.html"
    id_field = "record__uuid"
    title_field = "record__current__title"
    time_field = "updated_at"

    def items(self, space: Space) -> QuerySet[Memory]:
        return Memory.objects.of(space)

    def pending(self, space: Space) -> QuerySet[Memory]:
        return self.items(space).filter(status=Status.PENDING)

    def card(self, item: Memory) -> dict[str, Any]:
        return {
            "memory": item,
            "evidence": quotes.in_context(item.record),
            "links": wikilinks.page_links(item),
            "similar": likeness.similar_to(item),
        }

    def accept(self, item: Memory) -> None:
        memories.accept(item)

    def reject(self, item: Memory) -> None:
        memories.archive(item)

    def reopen(self, item: Memory) -> None:
        memories.reopen(item)
