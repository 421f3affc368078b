"""Lets a conversation be found by its title, as an alias of its first message that no change has retired."""

import re

from django.db.models import Exists, OuterRef, QuerySet

from changes.models import Cover
from spaces.lib import limits
from spaces.models import Record, Status, Thread
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.search.query.terms import extract_required_terms
from spaces.text import records

# Such as "#12" and "New chat".
SAYS_NOTHING = re.compile(
    r"[\W\d_]*+(?:(?:new|untitled)? ?(?:chat|conversation|session)?"
    r"|(?:新的?|新建|未命名)?(?:对话|對話|会话|會話|聊天)?)[\W\d_]*",
    re.IGNORECASE,
)


def is_named_after(thread: Thread, text: str) -> bool:
    """Whether Xingxi, or the host that gave the title, took it from the start of a text."""
    return thread.title == limits.derive_title(text) or " ".join(text.split()).startswith(thread.title.rstrip("…"))


def _has_telling_title(thread: Thread) -> bool:
    return not (thread.is_title_derived or SAYS_NOTHING.fullmatch(thread.title))


def choose_title_alias(thread: Thread, opening: str) -> str:
    """A title, unless it only repeats the first words. Those must not outlive their message."""
    return thread.title if _has_telling_title(thread) and not is_named_after(thread, opening) else ""


def _list_live_messages(thread: Thread) -> QuerySet[Record]:
    return thread.records.filter(kind=Record.Kind.MESSAGE, is_live=True).order_by("position")


def _find_title_bearer(thread: Thread) -> Record | None:
    retired = Cover.objects.filter(record=OuterRef("pk"), end=None, change__status=Status.ACCEPTED)
    return _list_live_messages(thread).filter(~Exists(retired)).first()


def says_covered(thread: Thread, covers: QuerySet[Cover] | None = None) -> bool:
    """Whether a title says a passage of its conversation that a confirmed change covers: any, or one of these."""
    own = (Cover.objects if covers is None else covers).filter(record__thread=thread, change__status=Status.ACCEPTED)
    title = extract_required_terms(thread.title)
    rows = own.values_list("record__current__body", "start", "end")
    olds = (extract_required_terms(body[start:end]) for body, start, end in rows)
    return any(title <= old or (old and old <= title) for old in olds)


def index_title(thread: Thread) -> None:
    """Follow a change to a conversation's title or its first messages. The caller holds the transaction."""
    if not (stored := Thread.objects.filter(pk=thread.pk).first()):
        return
    opening = _list_live_messages(stored).values_list("current__body", flat=True).first()
    alias = choose_title_alias(stored, opening) if opening else ""
    bearer = _find_title_bearer(stored) if alias and not says_covered(stored) else None
    for record in _list_live_messages(stored).exclude(aliases=""):
        if record != bearer:
            records.set_aliases(record, "")
    if bearer:
        records.set_aliases(bearer, alias)


def note_added(message: Record) -> None:
    """Give the title to a message that was just saved, if no earlier one can bear it."""
    if (thread := message.thread) and _has_telling_title(thread) and _find_title_bearer(thread) == message:
        index_title(thread)


def is_found_by_title(hit: Hit) -> bool:
    """Whether a message matched a word that is in its conversation's title and not in its own text."""
    if hit.record.kind != Record.Kind.MESSAGE or hit.start or not hit.record.aliases:
        return False
    title = analyse(hit.record.aliases)
    words = analyse(hit.text)
    return any(search_term in title and search_term not in words for search_term in hit.matched)
