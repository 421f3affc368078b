"""A session's messages as the page and its socket both show them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from changes.state.states import ChangeState, Covered, find_covered_passages
from chat import replies, sessions
from chat.models import Message, Reply, Role, Session
from chat.replies import references
from chat.replies.context import build_query
from chat.replies.found import list_matches
from spaces.accounts import roles
from spaces.lib import markdown
from spaces.lib.markup import mark
from spaces.lib.spans import Span
from spaces.llm import model_settings
from spaces.models import Role as MemberRole

PAGE = 50


@dataclass(frozen=True)
class Bubble:
    message: Message
    html: SafeString
    reply: Reply | None
    changes: list[tuple[str, ChangeState]]  # each with the passage that it covers, or "" for all
    follows_failure: Reply | None  # of the turn before, which ended with no answer


def list_shown_messages(session: Session) -> QuerySet[Message]:
    messages = sessions.list_messages(session).select_related("reply__job")
    return messages.prefetch_related("reply__job__calls", references.prefetch_citable())


def build_bubbles(session: Session, messages: list[Message], focus: dict[int, Span]) -> list[Bubble]:
    """Prepare messages for the page. `focus` gives the passage to mark in a message, by its key."""
    covered = find_covered_passages(session.space, [message.pk for message in messages])
    failed = _find_failed_replies(session, messages)
    return [
        Bubble(
            m,
            _render_message(session, m, focus.get(m.pk)),
            references.get_reply(m),
            build_notes(m, covered),
            failed.get(m.pk),
        )
        for m in messages
    ]


def build_notes(message: Message, covered: Covered) -> list[tuple[str, ChangeState]]:
    notes = {
        each.change.pk: (message.body[row.start : row.end] if row.end else "", each)
        for row, each in covered.get(message.pk, ())
    }
    return list(notes.values())


def _find_failed_replies(session: Session, messages: list[Message]) -> dict[int, Reply]:
    """The failed or stopped reply that left the previous turn unanswered, by the key of the user's next message."""
    if not (asked := [message for message in messages if message.role == Role.USER]):
        return {}
    earlier = sessions.list_messages(session).filter(role=Role.USER, record__position__lt=asked[0].position)
    following = dict(pairwise(message.pk for message in [*earlier.reverse()[:1], *asked]))
    last = {reply.question_id: reply for reply in replies.list_replies(session).filter(question__in=following)}
    return {following[pk]: reply for pk, reply in last.items() if reply.job.can_retry and not reply.answer_id}


def _render_message(session: Session, message: Message, focus: Span | None) -> SafeString:
    if message.role == Role.USER or message.is_check_in or focus:
        return format_html('<div class="verbatim">{}</div>', mark(message.body, [], focus))
    reply = references.get_reply(message)
    return markdown.render(message.body, references.build_citation_links(session.space, reply) if reply else {})


def build_live_context(session: Session) -> dict[str, Any]:
    """The context of what follows the last message: a reply being written, or why there is none."""
    messages = sessions.list_messages(session)
    question = messages.filter(role=Role.USER).last()
    if question and question.is_deleted:
        question = None
    reply = replies.list_replies(session).last()
    is_current = reply and question and (reply.job.is_active or reply.question_id == question.pk)
    is_ready = model_settings.is_ready() and roles.may(session, MemberRole.CONTRIBUTOR)
    is_last = question and not messages.filter(record__position__gt=question.position).exists()
    return {
        "reply": reply if is_current else None,
        "can_reply": bool(question and is_ready),
        "unanswered": question if is_last and not (is_ready or is_current) else None,
        "model_fault": model_settings.find_fault(),
    }


def render_matches(question: Message | None) -> str:
    """What stands in for the reply to a message that no model can answer."""
    if not question:
        return ""
    context = {"space": question.session.space, "query": build_query(question).text, "found": list_matches(question)}
    return render_to_string("chat/parts/found.html", context)
