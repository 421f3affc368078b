from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from changes.recall import recall
from chat import sessions, transcripts
from chat.models import Message, Session
from chat.replies import references
from chat.topics import check_ins
from chat.topics import services as topics
from chat.views import display
from chat.views.forms import SessionForm
from spaces.lib.lookup import find
from spaces.lib.pagination import paginate
from spaces.llm import model_settings
from spaces.models import Record, Space
from spaces.services import set_chat_recall
from spaces.views.pages import page_url, redirect_to_next, requested_span, space_view


def _sidebar(request: HttpRequest, space: Space) -> dict[str, Any]:
    query = request.GET.get("q", "").strip()
    return {
        "query": query,
        "found": recall(space, Record.Kind.MESSAGE, query, 30) if query else None,
        "page": paginate(sessions.list_sessions(space), "updated_at", request.GET.get("before"), 40),
        "has_model": bool(model_settings.get_chosen_model()),
        **(_list_topics(space) if space.is_companion else {}),
    }


def _list_topics(space: Space) -> dict[str, Any]:
    return {
        "topics": topics.list_standing(space),
        "check_in_settings": topics.get_settings(space),
        "with_unread": set(check_ins.list_unread(space).values_list("check_in__session", flat=True)),
    }


@space_view("GET")
def start(request: HttpRequest, space: Space) -> HttpResponse:
    return TemplateResponse(request, "chat/start.html", _sidebar(request, space))


@space_view("GET")
def conversation(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    return _show(request, sessions.get_session(space, session_id), None)


@space_view("GET")
def at_message(request: HttpRequest, space: Space, message_id: UUID) -> HttpResponse:
    message = find(sessions.list_space_messages(space), message_id, "record__uuid")
    return _show(request, message.session, message)


def _show(request: HttpRequest, session: Session, centre: Message | None) -> HttpResponse:
    """The latest messages, or those around `centre`."""
    check_ins.mark_read(session)
    messages = display.list_shown_messages(session)
    half = display.PAGE // 2
    earlier, has_earlier = sessions.take_latest(
        messages.filter(record__position__lte=centre.position) if centre else messages, half if centre else display.PAGE
    )
    later = list(messages.filter(record__position__gt=centre.position)[: half + 1]) if centre else []
    shown = earlier + later[:half]
    focus = requested_span(request)
    context: dict[str, Any] = {
        "session": session,
        "bubbles": display.build_bubbles(session, shown, {centre.pk: focus} if centre and focus else {}),
        "centre": centre,
        "first": shown[0] if has_earlier else None,
        "last": shown[-1] if shown else None,
        "has_later": len(later) > half,
        "settings_form": SessionForm(initial=vars(session.thread) | {"title": session.thread.current_title}),
    }
    context |= display.build_live_context(session) | _sidebar(request, session.space)
    context["found_html"] = "" if context["has_later"] else display.render_matches(context["unanswered"])
    return TemplateResponse(request, "chat/session.html", context)


@space_view("GET")
def reference_record(request: HttpRequest, space: Space, message_id: UUID) -> HttpResponse:
    message = find(sessions.list_space_messages(space), message_id, "record__uuid")
    context: dict[str, Any] = {"message": message, "session": message.session}
    if reply := references.get_reply(message):
        shown, hidden = references.visible(space, reply)
        changed = references.find_later_changes(space, shown)
        context |= {
            "reply": reply,
            "references": [(r, references.build_url(space, r), changed[r.pk]) for r in shown],
            "hidden": hidden,
            "deleted": reply.reference_count - len(shown) - hidden,
            "call": reply.job.calls.last(),
        }
    return TemplateResponse(request, "chat/references.html", context)


@space_view("POST")
def update(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    sessions.update_session(sessions.get_session(space, session_id), **SessionForm(request.POST).values())
    return redirect("session", space.uuid, session_id)


@space_view("POST")
def switch_space_recall(request: HttpRequest, space: Space) -> HttpResponseBase:
    set_chat_recall(space, "chat_recall" in request.POST)
    return redirect_to_next(request, page_url("chat", space))


@space_view("POST")
def save_as_source(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    session = sessions.get_session(space, session_id)
    ends = [sessions.get_message(session, message_id) for message_id in request.POST.getlist("message")]
    return redirect("source", space.uuid, transcripts.save_as_source(session, ends).record.uuid)
