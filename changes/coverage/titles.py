"""Keeps a retired statement out of the title of a conversation that was named after it."""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from changes.coverage.title_search import index_title, is_named_after, says_covered
from changes.models import Change, Cover, in_force
from spaces.lib import acting, limits
from spaces.lib.clauses import find_remainder
from spaces.models import Record, Status, Thread
from spaces.search.query.terms import extract_required_terms

MESSAGES_TRIED = 20


@acting.unrestricted()
def retitle(change: Change, lifted: Iterable[Record] = ()) -> None:
    """Rename the conversations that a change covers part of, and those of the records that it no longer covers."""
    keys = {*change.covers.values_list("record__thread", flat=True), *(record.thread_id for record in lifted)}
    for thread in Thread.objects.filter(pk__in=keys - {None}):
        update_title(thread)


@acting.unrestricted()
def rename_after_first_words(thread: Thread) -> None:
    """Name a conversation after its first words that still stand, whatever its title was."""
    thread.is_title_derived = True
    update_title(thread)


@acting.unrestricted()
def update_title(thread: Thread) -> None:
    """Rename a conversation if its title says what a change has retired.

    Nothing runs when a scheduled change takes effect, so the title that is due then is stored with its time.
    """
    live = thread.records.filter(kind=Record.Kind.MESSAGE, is_live=True)
    messages = live.select_related("current").order_by("position")
    opening = list(messages[:MESSAGES_TRIED])
    confirmed = Cover.objects.filter(record__thread=thread, change__status=Status.ACCEPTED)
    applying = confirmed.filter(in_force(path="change__"))
    if thread.is_title_derived or _is_affected(thread, opening, applying):
        thread.title = _derive_title(opening, applying)
        thread.is_title_derived = True
    thread.next_title = ""
    thread.next_title_at = None
    scheduled = confirmed.exclude(pk__in=applying).order_by("change__effective_at")
    for moment in scheduled.values_list("change__effective_at", flat=True).distinct():
        then = confirmed.filter(in_force(moment, "change__"))
        if _is_affected(thread, opening, then) and _derive_title(opening, then) != thread.title:
            # It leaves out what later changes retire too, since it must last beyond them.
            thread.next_title = _derive_title(opening, confirmed)
            thread.next_title_at = moment
            break
    thread.save(update_fields=["title", "is_title_derived", "next_title", "next_title_at"])
    index_title(thread)


def _is_affected(thread: Thread, opening: list[Record], covers: QuerySet[Cover]) -> bool:
    """Whether some covers bear on a conversation's title: it comes from its first words, or repeats what they cover."""
    if not covers.exists():
        return False
    is_opening = bool(opening) and is_named_after(thread, opening[0].current.body)
    repeats = len(extract_required_terms(thread.title)) > 1 and says_covered(thread, covers)
    return thread.is_title_derived or is_opening or repeats


def _derive_title(opening: list[Record], covers: QuerySet[Cover]) -> str:
    return limits.derive_title(next(_uncovered_texts(opening, covers), ""))


def _uncovered_texts(messages: list[Record], covers: QuerySet[Cover]) -> Iterator[str]:
    for message in messages:
        body = message.current.body
        taken = [(start, end or len(body)) for start, end in covers.filter(record=message).values_list("start", "end")]
        yield from (body[start:end] for start, end in find_remainder(body, taken)) if taken else [body]
