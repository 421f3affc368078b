"""A part: the text of some ranges that an agent or the model may see, and in which its quotes are looked for."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from django.utils import timezone
from django.utils.translation import gettext as _

from changes.coverage.beside import has_retired_title, untouched
from changes.coverage.ties import ShownPassage
from knowledge.sources.ledger import Range
from spaces import quotes, visibility
from spaces.db.lists import any_of
from spaces.lib import limits, validation
from spaces.lib.masking import mask
from spaces.models import Record, Space
from spaces.quotes import Quote, QuoteError, QuoteFinder
from spaces.text.outgoing import mask_passage

TURN = "User ({day:%Y-%m-%d}):\n{text}\n\n"
TURN_LENGTH = len("User (2000-01-01):\n\n\n")
HEADING = "===== {title} =====\n{text}\n\n"
HEADING_LENGTH = len(HEADING.format(title="", text="")) + limits.LABEL
OMISSION = "…\n"


@dataclass(frozen=True)
class PartItem:
    """The passages of one source or one conversation that are in a part."""

    space: Space
    passages: list[ShownPassage]

    @property
    def record(self) -> Record:
        return self.passages[0].version.record

    @cached_property
    def title(self) -> str:
        if self.record.thread:
            return mask(str(self.record.thread))
        return "" if has_retired_title(self.space, self.record.current) else mask(self.record.current.title)

    @property
    def label(self) -> str:
        if not self.record.thread and self.record.source.is_attachment:
            return limits.shorten(f"Attached to a chat, not the user's words: {self.title}", limits.LABEL)
        is_by_agent = not self.record.thread and self.record.source.is_by_agent
        return limits.shorten(f"Written by an agent: {self.title}" if is_by_agent else self.title, limits.LABEL)

    @property
    def text(self) -> str:
        if not self.record.thread:
            return _join_masked(self.passages)
        return "".join(
            TURN.format(day=timezone.localtime(version.record.at), text=_join_masked(group))
            for version, group in groupby(self.passages, attrgetter("version"))
        )

    @cached_property
    def finders(self) -> list[QuoteFinder]:
        return [QuoteFinder(each.version, each.start, each.end) for each in self.passages]

    def holds(self, quote: str) -> bool:
        return any(finder.locate(quote, 0) for finder in self.finders)


@dataclass(frozen=True)
class Part:
    """Some ranges, and the passages of them that no change has retired."""

    space: Space
    ranges: list[Range]
    passages: list[ShownPassage]

    @cached_property
    def items(self) -> list[PartItem]:
        groups = groupby(self.passages, lambda each: each.version.record.thread or each.version.record)
        return [PartItem(self.space, list(group)) for _item, group in groups]

    @property
    def title(self) -> str:
        return limits.shorten("; ".join(item.title for item in self.items), limits.TITLE)

    @cached_property
    def text(self) -> str:
        if len(self.items) == 1:
            return self.items[0].text
        return "".join(HEADING.format(title=each.label, text=each.text) for each in self.items)

    def find(self, texts: list[str], claim: str) -> list[Quote]:
        """Find a claim's quotes. Of items that share words, the one that holds most, or that it names, is meant."""
        texts = [validation.check_text(text, _("The quote"), limits.QUOTE).strip() for text in texts]
        likeliest = sorted(self.items, key=lambda item: (-sum(map(item.holds, texts)), item.title not in claim))
        return [self.find_first(text, [finder for item in likeliest for finder in item.finders]) for text in texts]

    def find_first(self, quote: str, finders: list[QuoteFinder]) -> Quote:
        if not (found := [finder.find(quote) for finder in finders if finder.locate(quote, 0)]):
            raise quotes.explain_not_found(quote, self.text)
        for each in found:
            if each.version.speaker_at(each.start, each.end) != "assistant":
                return each
        raise QuoteError(_("That quote is the assistant's. Quote the user's own turn."))


def load(space: Space, ranges: list[Range]) -> Part:
    """A part as it stands now: without what has been deleted, hidden or retired since it was cut."""
    rows = space.records.filter(pk__in=any_of([each.record_id for each in ranges])).select_related("current", "thread")
    records = {record.pk: record for record in rows if not visibility.is_hidden(space, record)}
    for record in records.values():
        record.current.record = record
    ranges = [each for each in ranges if each.record_id in records]
    whole = [_cut_passage(records[pk], start, end) for pk, start, end in ranges]
    kept = zip(ranges, untouched(space, whole), strict=True)
    passages = [_cut_passage(records[each.record_id], *span) for each, spans in kept for span in spans]
    return Part(space, ranges, [each for each in passages if each.text.strip()])


def _join_masked(passages: Iterable[ShownPassage]) -> str:
    return OMISSION.join(mask_passage(each.version, each.start, each.text) for each in passages)


def _cut_passage(record: Record, start: int, end: int) -> ShownPassage:
    return ShownPassage(record.current, start, end, record.current.body[start:end])
