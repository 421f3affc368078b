"""Sending, stopping and retrying. Most answer with no content: the page's socket shows what they did."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from chat import replies, sessions
from chat.views.forms import MessageForm
from spaces.models import Space
from spaces.services import set_chat_sources
from spaces.views.pages import space_view


@space_view("POST")
def send_first(request: HttpRequest, space: Space) -> HttpResponse:
    session = replies.say_first(space, **MessageForm(request.POST).values())
    return redirect("session", space.uuid, session.uuid)


@space_view("POST")
def send(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    replies.say(sessions.get_session(space, session_id), **MessageForm(request.POST).values())
    return HttpResponse(status=204)


@space_view("POST")
def stop(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    replies.stop(sessions.get_session(space, session_id))
    return HttpResponse(status=204)


@space_view("POST")
def retry(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    replies.retry(sessions.get_session(space, session_id))
    return HttpResponse(status=204)


@space_view("POST")
def switch_sources(request: HttpRequest, space: Space) -> HttpResponse:
    set_chat_sources(space, "chat_sources" in request.POST)
    return HttpResponse(status=204)
