"""Deletes single messages of a conversation."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from changes.coverage import titles
from changes.coverage.title_search import is_named_after
from changes.deletion import delete_records
from chat.capture import mending
from chat.capture.hooks import CAPTURED
from chat.models import Message, Reply, Role, Session
from chat.sessions import list_messages
from knowledge.sources import cited_chat
from spaces.models import Event, Job, Record, Status, Thread
from spaces.models.actor import OWNER, Actor
from spaces.search.query.terms import extract_required_terms
from spaces.text import records
from spaces.transactions import writes

__all__ = ["delete_messages", "find_answers"]

PLACEHOLDER = "[message deleted]"


def find_answers(message: Message) -> QuerySet[Message]:
    """Return the answers that follow a user's message, up to their next one, and any check-in that quotes it."""
    later = list_messages(message.session).filter(record__position__gt=message.position)
    if message.role != Role.USER:
        return later.none()
    is_answer = Q(checked_topic=None)
    if following := later.filter(role=Role.USER).first():
        is_answer &= Q(record__position__lt=following.position)
    return later.filter(is_answer | Q(checked_topic__version__record=message.pk), is_deleted=False)


@writes
def delete_messages(
    session: Session,
    messages: Sequence[Message],
    *,
    keep_quotes: bool = True,
    keep_memories: bool = True,
    actor: Actor = OWNER,
) -> None:
    """Delete some messages, and all that rests on them. The options are those of `sessions.delete_session`."""
    keys = [message.pk for message in messages]
    with_check_ins = Q(pk__in=keys) | Q(checked_topic__version__record__in=keys)
    messages = list(list_messages(session).filter(with_check_ins, is_deleted=False))
    turns = Record.objects.filter(pk__in=[message.pk for message in messages])
    if not keep_memories:
        cited_chat.delete_dependent(session.space, turns, actor=actor)
    cited_chat.release(session.space, turns, keep_quotes=keep_quotes)
    _delete_summary_items(session, turns)
    # A model that is still writing may have been given them.
    session.thread.jobs.filter(status__in=Job.ACTIVE).update(status=Job.Status.CANCELLED)
    Reply.objects.filter(job__thread=session.thread, references__version__record__in=turns).update(draft="")
    session.thread.refresh_from_db()
    is_title_affected = any(_gave_title(session.thread, message) for message in messages)
    for message in messages:
        _replace_with_placeholder(message)
    if is_title_affected:
        titles.rename_after_first_words(session.thread)
    else:
        titles.update_title(session.thread)  # The title that a scheduled change holds ready may be theirs too.
    Session.objects.filter(pk=session.pk).update(branch="", changed_files="")  # They may tell of what was asked.
    mending.settle(session.thread)


def _delete_summary_items(session: Session, turns: QuerySet[Record]) -> None:
    """Delete the items that quote some turns. A summary that is left empty only marks its messages as read."""
    items = session.thread.records.filter(kind=Record.Kind.SUMMARY_ITEM, citations__version__record__in=turns)
    delete_records(Record.objects.filter(pk__in=list(items.values_list("pk", flat=True))))
    session.summaries.filter(items=None).update(status=Status.ARCHIVED)


def _gave_title(thread: Thread, message: Message) -> bool:
    """Whether a conversation's title may hold words of a message."""
    title = extract_required_terms(thread.title)
    is_made_of_its_words = bool(title) and title <= extract_required_terms(message.body)
    return thread.is_title_derived or is_made_of_its_words or is_named_after(thread, message.body)


def _replace_with_placeholder(message: Message) -> None:
    """Delete a message, and leave an empty turn in its place.

    The placeholder keeps an answer from following the wrong question, and tells an import that the turn is known.
    """
    session = message.session
    old = message.record
    draft = records.draft(session.space, old.kind, "", PLACEHOLDER, thread=session.thread, at=old.at, is_live=False)
    placeholder = session.messages.create(
        record=records.save(draft),
        role=message.role,
        client_id="",
        is_deleted=True,
        # A turn that a hook captured has no id, so its host's log can be matched only by its text.
        deleted_fingerprint=message.fingerprint if message.client_id.startswith(CAPTURED) else "",
    )
    for bound in mending.BOUNDS_SUMMARY:
        session.summaries.filter(**{bound: message}).update(**{bound: placeholder})
    Event.objects.filter(kind=Event.Kind.SUMMARY, version__record=old).update(version=placeholder.record.current)
    delete_records(Record.objects.filter(pk=old.pk))
    # A position and a client id are each unique, so the placeholder takes them only now.
    Record.objects.filter(pk=placeholder.pk).update(position=old.position)
    session.messages.filter(pk=placeholder.pk).update(client_id=message.client_id)
