"""Which records and passages a change takes out of recall, and which passages of sources it goes along with."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from changes.coverage.claims import find_clauses_about, find_retired_claims
from changes.coverage.titles import retitle
from changes.models import RETIRED_WHOLE, Change, Cover
from changes.state.lines import CoverRow, pick_latest
from spaces.lib import acting, limits
from spaces.lib.clauses import find_remainder, has_same_words, split_clauses
from spaces.lib.sentences import split_sentences
from spaces.lib.spans import Span
from spaces.models import Citation, Record, Status, Version
from spaces.quotes import add_originals
from spaces.search.index import writer

WITHHELD_KINDS = (Record.Kind.MEMORY, Record.Kind.MESSAGE, Record.Kind.ANSWER, Record.Kind.SUMMARY_ITEM)
COPY_KINDS = (*WITHHELD_KINDS, Record.Kind.SOURCE)
PARTIAL_KINDS = (Record.Kind.MESSAGE, Record.Kind.SOURCE)


@dataclass(frozen=True)
class RecordSpan:
    """What to cover: a whole record, which has no end, or a passage of one."""

    record: Record
    start: int = 0
    end: int | None = None

    @classmethod
    def of(cls, record: Record, span: Span | None) -> "RecordSpan":
        """A passage of a source, or of a statement unless nothing else would be left. Otherwise, the whole record."""
        if span and record.kind == Record.Kind.SOURCE:
            return cls(record, *span)
        is_part = record.kind != Record.Kind.ANSWER and span and find_remainder(record.current.body, [span])
        return cls(record, *span) if span and is_part else cls(record)

    @property
    def text(self) -> str:
        return self.record.current.body[self.start : self.end]

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)

    def overlaps(self, other: "RecordSpan") -> bool:
        if self.record != other.record:
            return False
        return self.end is None or other.end is None or (self.start < other.end and other.start < self.end)

    def touching(self) -> Q:
        """The condition that a cover, a change or a citation of the same record has part of this."""
        start, end = self.span
        return Q(end=None) | Q(start__lt=end, end__gt=start)


def get_target(change: Change) -> RecordSpan:
    return RecordSpan(change.target.record, *change.find_current_passage() or ())


def cover(change: Change, more: Iterable[Record | RecordSpan]) -> None:
    extents = [each if isinstance(each, RecordSpan) else RecordSpan(each) for each in more]
    extents.sort(key=lambda each: (each.end is not None, -(each.end or 0)))  # Of two with one start, the longer counts.
    rows = [Cover(change=change, record=each.record, start=each.start, end=each.end) for each in extents]
    Cover.objects.bulk_create(rows, ignore_conflicts=True)
    index_old_wording(change)
    if change.status == Status.ACCEPTED:
        retitle(change)


def copy_covers(*changes: Change) -> QuerySet[Cover]:
    """The changes' covers on other statements than their targets."""
    own = Q(record=F("change__target__record"), start=F("change__start"))
    covers = Cover.objects.filter(~own, change__in=changes, record__kind__in=COPY_KINDS)
    return covers.select_related("record__current", "record__thread").order_by("pk")


def list_old_wordings(*changes: Change) -> dict[int, list[tuple[str, str]]]:
    """The title and text of each statement that each change retires.

    An answer says much else, and is left out. So is a source, whose covered words may be a deleted memory's.
    """
    found = {each.pk: [(each.target.title, read_claim(each.target, each.span))] for each in changes}
    for copy in copy_covers(*changes).exclude(record__kind__in=[Record.Kind.ANSWER, Record.Kind.SOURCE]):
        found[copy.change_id].append((copy.record.current.title, copy.record.current.body[copy.start : copy.end]))
    return found


def read_claim(version: Version, span: Span) -> str:
    """Return a passage. A memory's may be one name, which says nothing without its clause."""
    start, end = span
    if version.record.kind in RETIRED_WHOLE:
        around = [(low, high) for low, high in split_clauses(version.body) if low < end and start < high]
        start, end = (around[0][0], around[-1][1]) if around else span
    return version.body[start:end]


def narrow_to(record: Record, claims: Iterable[str]) -> RecordSpan:
    """Return the clauses of a memory that are about some claims, or all of it if that cannot be told."""
    spans = find_clauses_about(record.current.body, "\n".join(claims))
    return RecordSpan.of(record, (spans[0][0], spans[-1][1]) if spans else None)


def index_old_wording(change: Change) -> None:
    """Let a change be found by what it retires. A shared one takes no word from a private copy."""
    author = change.record.private_to_id
    with acting.acting_as(acting.Person(author, "") if author else None):
        olds = list_old_wordings(change)[change.pk]
        # The rest of a memory comes with its change, and is found only by way of that.
        partial = change.covers.filter(record__kind__in=RETIRED_WHOLE).exclude(end=None)
        olds += partial.values_list("record__current__title", "record__current__body")
    change.record.aliases = "\n".join(f"{title}\n{text[: limits.MEMORY_BODY]}" for title, text in olds)
    change.record.save(update_fields=["aliases"])
    writer.refresh(change.record)


def find_superseded(target: RecordSpan) -> list[RecordSpan]:
    """The targets of earlier changes that a change to `target` must supersede, which it does by covering them.

    Those are changes of which it is a copy, and changes that rest on it, if it is one sentence and so one claim.
    """
    touching = target.touching()
    is_same_target = Q(touching, target__record=target.record)
    related = Q(pk__in=target.record.covers.filter(touching).values("change")) & ~is_same_target
    if len(split_sentences(target.text)) == 1:
        related |= Q(pk__in=target.record.current.cited_by.filter(touching).values("owner"))
    earlier = Change.objects.filter(related, status=Status.ACCEPTED).select_related("target__record")
    return [get_target(change) for change in earlier]


def cover_restated(change: Change) -> None:
    """Supersede the changes whose own statement a confirmed one retires, in their evidence or in a quote of that."""
    copies = [RecordSpan(each.record, each.start, each.end) for each in copy_covers(change)]
    for retired in [get_target(change), *copies]:
        rests_on_it = Q(evidence=retired.record) | Q(evidence__in=retired.record.citations.values("version__record"))
        earlier = Change.objects.filter(rests_on_it, status=Status.ACCEPTED).exclude(pk=change.pk)
        for each in earlier.select_related("target__record", "record__current"):
            if has_same_words(each.record.current.body, retired.text) and (each.is_private or not change.is_private):
                cover(change, [get_target(each)])


def find_quoted_passages(owner: Record, claims: Iterable[str]) -> list[RecordSpan]:
    """The clauses of messages that a record quotes for some of its claims, also by way of an excerpt.

    Of a quote that has none of their words, as in another language, every clause counts that says nothing else of it.
    """
    citations = add_originals(Citation.objects.filter(owner=owner))
    statement = "\n".join(claims)
    found = []
    for each in citations.filter(version__record__kind=Record.Kind.MESSAGE):
        if not (spans := find_clauses_about(each.quote, statement)):
            accounted_for = find_clauses_about(each.quote, owner.current.body)
            spans = [span for span in split_clauses(each.quote) if span not in accounted_for]
        for start, end in spans:
            found.append(RecordSpan.of(each.version.record, (each.start + start, each.start + end)))
    return found


@acting.unrestricted()
def find_unseen_quotes(change: Change, memories: Iterable[int]) -> list[RecordSpan]:
    """What a change retires of others' conversations through some memories. A reviewer cannot see this to tick it."""

    def list_claims(memory: Record) -> list[str]:
        if change.end and memory == change.target.record:
            return [read_claim(change.target, change.span)]
        return find_retired_claims(memory.current.body, change.record.current.body)

    return [
        extent
        for memory in Record.objects.filter(pk__in=memories).select_related("current")
        for extent in find_quoted_passages(memory, list_claims(memory))
        if extent.record.private_to_id not in (None, acting.person_id())
    ]


def find_retired_memories(change: Change) -> set[int]:
    return set(change.covers.filter(record__kind=Record.Kind.MEMORY).values_list("record", flat=True))


@contextmanager
def carry_along_quotes(change: Change) -> Iterator[None]:
    """As the block adds memories to a confirmed change or lifts them, do the same to their `find_unseen_quotes`.

    A private change reaches no other's conversation.
    """
    before = find_retired_memories(change)
    yield
    if change.is_private or (after := find_retired_memories(change)) == before:
        return
    with acting.unrestricted():
        for each in set(find_unseen_quotes(change, before - after)) - set(find_unseen_quotes(change, after)):
            change.covers.filter(each.touching(), record=each.record).delete()
        if change.status == Status.ACCEPTED:
            cover(change, find_unseen_quotes(change, after))


@acting.unrestricted()
def hand_down(change: Change) -> None:
    """Give a change's covers to the later ones in its line, so that lifting it brings back no copy.

    The marks that a private change puts on sources had no reviewer, and so do not pass to a shared one.
    """
    own = CoverRow.of_target(change)
    span = get_target(change).span
    covers = list(change.covers.select_related("record"))
    shareable = [each for each in covers if not (change.is_private and each.record.kind == Record.Kind.SOURCE)]
    line = Cover.objects.filter(record=own.record_id, change__status=Status.ACCEPTED).exclude(change=change)
    for other in line.select_related("change__target", "change__record__current"):
        row = CoverRow.of_target(other.change)._replace(start=other.start, end=other.end)
        if row.covers_most_of(span) and pick_latest([row, own]) is row:
            handed = covers if other.change.is_private else shareable
            cover(other.change, [RecordSpan(each.record, each.start, each.end) for each in handed])
