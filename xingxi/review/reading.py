"""The text that is shown beside a card in the inbox by source."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.functions import Left

from chat.models import Message
from spaces import quotes, visibility
from spaces.models import Citation, Record, Space
from xingxi.review.groups import SOURCE_ID

# Most notes fit whole, and a book costs no more than a note.
SURROUNDINGS = 8_000
TURNS = 4
TURN_LENGTH = 1_000


@dataclass(frozen=True)
class Surroundings:
    """A quote with much of its source on either side; for a message, also with the turns around it."""

    citation: Citation
    earlier: list[Message]
    later: list[Message]

    @property
    def is_cut(self) -> bool:
        """Whether the text goes on after what is shown."""
        return len(getattr(self.citation, "after", "")) == SURROUNDINGS


def load_surroundings(space: Space, owner: Record, source: str) -> Surroundings | None:
    """For an item's first quote from the source with this id, or else for its first of all."""
    citations = quotes.get_context(owner, SURROUNDINGS).annotate(source_id=SOURCE_ID)
    citation = min(citations, key=lambda each: str(each.source_id) != source, default=None)
    if not citation or visibility.is_hidden(space, record := citation.version.record):
        return None
    if not record.thread_id:
        return Surroundings(citation, [], [])
    turns = Message.objects.filter(record__thread=record.thread_id).order_by("record__position")
    earlier = turns.filter(record__position__lt=record.position).reverse()
    later = turns.filter(record__position__gt=record.position)
    return Surroundings(citation, _list_first_turns(earlier)[::-1], _list_first_turns(later))


def _list_first_turns(turns: QuerySet[Message]) -> list[Message]:
    """Each with its start as `text`, which is more than a page shows of it."""
    return list(turns.annotate(text=Left("record__current__body", TURN_LENGTH))[:TURNS])
