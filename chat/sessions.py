"""Sessions and their messages."""

from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext as _

from changes.coverage import title_search
from changes.deletion import delete_records
from chat.models import Message, Reply, Role, Session
from chat.signals import messages_added
from knowledge.sources import cited_chat
from spaces.db.lists import any_of
from spaces.lib import limits, validation
from spaces.lib.batches import in_batches
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.lookup import find
from spaces.models import Record, Space, Thread
from spaces.models.actor import OWNER, Actor
from spaces.text import records
from spaces.transactions import erasing_once, write_transaction, writes

__all__ = [
    "RECORD_KINDS",
    "append",
    "create_session",
    "delete_session",
    "get_message",
    "get_session",
    "list_messages",
    "list_sessions",
    "list_space_messages",
    "list_unreplaced_messages",
    "open_session",
    "take_latest",
    "update_session",
]

RECORD_KINDS = {Role.USER.value: Record.Kind.MESSAGE, Role.ASSISTANT.value: Record.Kind.ANSWER}


def list_sessions(space: Space) -> QuerySet[Session]:
    return space.sessions.select_related("thread")


def get_session(space: Space, session_id: str | UUID) -> Session:
    return find(list_sessions(space), session_id, "thread__uuid")


def list_messages(session: Session) -> QuerySet[Message]:
    """Return a session's messages in reading order."""
    messages = session.messages.filter(record__thread=session.pk)  # Naming the thread lets its index give the order.
    return messages.select_related("record__current").order_by("record__position")


def list_unreplaced_messages(session: Session) -> QuerySet[Message]:
    """The messages without the answers that "Answer again" has replaced."""
    later = Reply.objects.filter(question=OuterRef("reply__question"), answer__gt=OuterRef("pk"))
    return list_messages(session).filter(~Exists(later))


def list_space_messages(space: Space) -> QuerySet[Message]:
    return Message.objects.filter(session__space=space).select_related("record__current", "session__thread")


def get_message(session: Session, message_id: str | UUID) -> Message:
    return find(list_messages(session), message_id, "record__uuid")


def take_latest(messages: QuerySet[Message], count: int) -> tuple[list[Message], bool]:
    """The last `count` messages, oldest first, and whether there are earlier ones."""
    newest = list(messages.reverse()[: count + 1])
    return newest[:count][::-1], len(newest) > count


def _check_title(title: str) -> str:
    return validation.check_line(title, _("The title"), limits.SESSION_TITLE, required=False)


@writes
def create_session(space: Space, title: str = "", binding: str = "") -> Session:
    return space.sessions.create(thread=space.threads.create(title=_check_title(title)), binding=binding)


@writes
def open_session(space: Space, binding: str, title: str = "") -> Session:
    validation.check_text(binding, "binding", limits.REFERENCE)
    existing = list_sessions(space).filter(binding=binding).exclude(binding="").first()
    return existing or create_session(space, title, binding)


@writes
def update_session(session: Session, *, title: str, recall_enabled: bool) -> None:
    thread = session.thread
    title = _check_title(title)
    # An unchanged title is not saved again: a change may have renamed the conversation since it was read.
    renamed: dict[str, object] = {}
    if title not in (thread.title, thread.current_title):
        renamed = {"title": title, "is_title_derived": False, "next_title": "", "next_title_at": None}
    if not Thread.objects.filter(pk=thread.pk).update(recall_enabled=recall_enabled, **renamed):
        raise NotFoundError(_("This conversation has been deleted."))
    thread.refresh_from_db()
    if renamed:
        title_search.index_title(thread)


def append(
    session: Session, role: str, body: str, client_id: str, at: datetime | None = None, *, is_searchable: bool = True
) -> Message:
    """Save a message. Appending the same one with the same client id again is harmless."""
    validation.check_text(body, _("The message"), limits.MESSAGE)
    validation.check_text(client_id, "clientId", limits.REFERENCE)
    draft = records.draft(
        session.space, RECORD_KINDS[role], "", body, thread=session.thread, at=at, is_live=is_searchable
    )
    with write_transaction(session):
        if existing := list_messages(session).filter(client_id=client_id).first():
            if (existing.role, existing.body) != (role, body) and not existing.is_deleted:
                raise AppError(_("That clientId was already used for a different message. Use a new one."))
            return existing
        if not Session.objects.filter(pk=session.pk).update(updated_at=timezone.now()):
            raise NotFoundError(_("This conversation has been deleted."))
        if role == Role.USER and is_searchable and not session.thread.title:
            session.thread.title = limits.derive_title(body)
            session.thread.save(update_fields=["title"])
        message = session.messages.create(record=records.save(draft), role=role, client_id=client_id)
        if role == Role.USER:
            title_search.note_added(message.record)
            messages_added.send(Message, space=session.space, messages=[message], is_imported=False)
        return message


@erasing_once()
def delete_session(
    session: Session, *, keep_quotes: bool = True, keep_memories: bool = True, actor: Actor = OWNER
) -> None:
    """Delete a conversation, and all that rests on its records: summaries, index rows and references.

    With `keep_quotes`, the sentences that confirmed memories cite stay, as sources.
    Without `keep_memories`, the confirmed memories that cite nothing else are deleted.
    A long one leaves recall at once, and then goes in batches from its end.
    """
    turns = session.thread.records.all()
    if not keep_memories:
        cited_chat.delete_dependent(session.space, turns, actor=actor)  # First: a refusal must change nothing.
    cited_chat.release(session.space, turns, keep_quotes=keep_quotes)
    rows = list(turns.order_by("-position").values_list("pk", Length("current__body")))
    early_batches = list(in_batches(rows, lambda row: row[1]))[:-1]
    if early_batches:
        update_session(session, title=session.thread.title, recall_enabled=False)
    for batch in early_batches:
        with write_transaction(session):
            delete_records(Record.objects.filter(pk__in=any_of(pk for pk, _length in batch)))
    with write_transaction(session):
        cited_chat.release(session.space, turns, keep_quotes=keep_quotes)  # An agent may have cited it meanwhile.
        delete_records(turns)
        session.thread.delete()
