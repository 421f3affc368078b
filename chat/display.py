"""A session's messages as the page and its socket both show them."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils.html import format_html
from django.utils.safestring import SafeString

from chat import references, replies, sessions
from chat.models import Message, Reply, Role, Session
from spaces.llm import choice
from xingxi.lib import markdown
from xingxi.lib.marking import Span, mark

PAGE = 50


@dataclass(frozen=True)
class Bubble:
    message: Message
    html: SafeString
    reply: Reply | None


def shown_messages(session: Session) -> QuerySet[Message]:
    return sessions.messages_of(session).select_related("reply__job").prefetch_related(references.prefetch_citable())


def bubble(session: Session, message: Message, focus: Span | None = None) -> Bubble:
    reply = references.reply_behind(message)
    if message.role == Role.USER or focus:
        return Bubble(message, format_html('<div class="verbatim">{}</div>', mark(message.body, [], focus)), reply)
    links = references.citation_links(session.space, reply) if reply else {}
    return Bubble(message, markdown.render(message.body, links), reply)


def live_state(session: Session) -> dict[str, Any]:
    """The context of what follows the last message: a reply being written, or why there is none."""
    question = session.messages.filter(role=Role.USER).order_by("pk").last()
    reply = replies.replies_in(session).last()
    is_current = reply and question and (reply.job.is_active or reply.question_id == question.pk)
    return {"reply": reply if is_current else None, "can_reply": bool(question and choice.chosen())}
