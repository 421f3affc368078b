from typing import Annotated, Literal

from pydantic import Field

from chat import replies, sessions
from chat.capture import withheld
from chat.models import Message, Reference, Session
from chat.replies import references
from knowledge.recall.rejections import Rejections
from mcpbridge.output import results, shapes
from mcpbridge.output.results import Result
from mcpbridge.tools.recalls import logged_recall
from mcpbridge.tools.registry import Before, Group, Limit, Offset, Query, Time
from spaces.lib.pagination import paginate
from spaces.lib.times import iso
from spaces.models import Record, Space
from spaces.models.actor import Actor
from spaces.search.hits import Hit
from spaces.text.outgoing import mask_heading

group = Group("chat")

ClientId = Annotated[str, Field(description="Your id for this message, unique in its session; makes a retry harmless")]
MESSAGE_ROOM = 40_000
LISTED_MESSAGE_ROOM = 8_000
REFERENCE_ROOM = 1_400
REFERENCE_KEYS = {"M": "entries", "Q": "messages", "S": "summaries", "P": "passages", "T": "topics", "C": "changes"}


def _session_shape(session: Session) -> Result:
    return {
        "id": str(session.uuid),
        "title": str(session),
        "recallEnabled": session.thread.recall_enabled,
        "updatedAt": iso(session.updated_at),
    }


def _message_head(message: Message) -> Result:
    return {"id": str(message.record.uuid), "role": message.role, "createdAt": iso(message.record.at)}


def _message_shape(message: Message, room: int, offset: int = 0) -> Result:
    body, _end, next_offset = results.cut_window(message.record.current, offset, room)
    return _message_head(message) | {"body": body, "truncated": next_offset is not None, "nextOffset": next_offset}


def _quote_shape(hit: Hit) -> Result:
    assert hit.record.thread
    return {
        "id": str(hit.record.uuid),
        "sessionId": str(hit.record.thread.uuid),
        "sessionTitle": str(hit.record.thread),
        "quote": hit.text,
        "truncated": not hit.is_whole,
        "createdAt": iso(hit.record.at),
        "revision": hit.record.current.number,
        "byContext": hit.by_context,
    }


def _reference_shape(reference: Reference) -> Result:
    record = reference.version.record
    is_passage = reference.section == Reference.Section.PASSAGE
    text_key = "quote" if is_passage or record.kind == Record.Kind.MESSAGE else "body"
    return {
        "label": str(reference),
        "id": str(record.uuid),
        "revision": reference.version.number,
        **({"sessionId": str(record.thread.uuid)} if record.thread else {"title": mask_heading(reference.version)}),
        **results.cut_excerpt(text_key, reference.masked_text, REFERENCE_ROOM),
        **(shapes.place(reference.version, reference.start, reference.end) if is_passage else {}),
        **(shapes.format_author(record.source) if is_passage else {}),
        **({"role": reference.speaker} if reference.speaker else {}),
        "edited": reference.is_edited,
        "archived": reference.is_archived,
    }


@group.tool()
def session_create(space: Space, title: str = "") -> Result:
    """Start a conversation."""
    return _session_shape(sessions.create_session(space, title))


@group.tool()
def session_open(space: Space, binding: str, title: str = "") -> Result:
    """Open the conversation bound to a stable key of yours, such as a host's thread id; create it if it is new."""
    return _session_shape(sessions.open_session(space, binding, title))


@group.tool(read_only=True)
def session_list(space: Space, before: Before = None) -> Result:
    """List conversations, the latest first."""
    return results.format_page(
        "sessions", paginate(sessions.list_sessions(space), "updated_at", before, 50), _session_shape
    )


@group.tool(read_only=True)
def session_read(
    space: Space, session_id: str, before: Before = None, message_id: str | None = None, offset: Offset = 0
) -> Result:
    """Read a conversation's latest messages, oldest first; or, with messageId, one long message in windows.
    This is the raw transcript: later corrections are not applied."""
    session = sessions.get_session(space, session_id)
    if message_id:
        message = _message_shape(sessions.get_message(session, message_id), MESSAGE_ROOM, offset)
        return {
            "messages": [message],
            "hasMoreMessages": False,
            "nextBefore": None,
            "nextOffset": message["nextOffset"],
        }
    messages = sessions.list_messages(session)
    if before:
        messages = messages.filter(record__position__lt=sessions.get_message(session, before).position)
    latest, has_more = sessions.take_latest(messages, 100)
    shown = results.take_fitting([_message_shape(message, LISTED_MESSAGE_ROOM) for message in reversed(latest)])[::-1]
    has_more = has_more or len(shown) < len(latest)
    return {"messages": shown, "hasMoreMessages": has_more, "nextBefore": shown[0]["id"] if has_more else None}


@group.tool(keeps_private="body")
def session_append(
    space: Space,
    session_id: str,
    role: Literal["user", "assistant"],
    body: str,
    client_id: ClientId,
    created_at: Time | None = None,
) -> Result:
    """Save one message word for word, without <private> parts. Use role `user` only for the person's own words."""
    session = sessions.get_session(space, session_id)
    return _message_head(withheld.append_public(session, role, body, client_id, created_at))


@group.tool(read_only=True)
def conversation_recall(
    space: Space, caller: Actor, query: Query = "", limit: Limit = 8, as_of: Time | None = None, offset: Offset = 0
) -> Result:
    """Recall the user's own past words, verbatim and dated. They are things said, not confirmed facts.
    `byContext` marks a message that is there only for its neighbours."""
    found = logged_recall(space, caller, "conversation_recall", query, limit, as_of)
    rejections = Rejections(space)
    messages = [_quote_shape(hit) | shapes.format_rejection(rejections, hit) for hit in found.hits]
    return shapes.format_recalled("messages", messages, found, offset, note="Things said, not confirmed facts.")


@group.tool(calls_model=True)
def chat_reply(space: Space, session_id: str, body: str, client_id: ClientId) -> Result:
    """Save the user's message and get Xingxi's own reply from the owner's model. Relay it unchanged.
    After a timeout, call again with the same clientId: it is not generated twice."""
    answer = replies.wait_for(replies.ask(sessions.get_session(space, session_id), body, client_id))
    warning = answer.reply.job.cut_warning
    return _message_shape(answer, MESSAGE_ROOM) | ({"warning": warning} if warning else {})


@group.tool(read_only=True)
def chat_evidence(space: Space, session_id: str, message_id: str) -> Result:
    """Show what the model was given for a reply: what was supplied, not what was used."""
    reply = references.get_reply(sessions.get_message(sessions.get_session(space, session_id), message_id))
    shown, hidden = references.visible(space, reply) if reply else ([], 0)
    since = references.find_later_changes(space, shown)
    return {
        "recorded": reply is not None,
        **{
            key: [
                _reference_shape(r) | shapes.format_changes_beside(since[r.pk]) for r in shown if r.section == section
            ]
            for section, key in REFERENCE_KEYS.items()
        },
        "recentMessageIds": [str(r.version.record.uuid) for r in shown if r.section == Reference.Section.RECENT],
        "hidden": hidden,
        "deleted": reply.reference_count - len(shown) - hidden if reply else 0,
    }
