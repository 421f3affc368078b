from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from chat import sessions, transcripts
from chat.forms import SessionForm
from knowledge.models import Memory, Source
from spaces.models import Space
from spaces.pages import go_back, page_url, space_view
from spaces.services import set_chat_recall


@space_view("POST")
def update(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    sessions.update_session(sessions.get_session(space, session_id), **SessionForm(request.POST).values())
    return redirect("session", space.uuid, session_id)


@space_view("POST")
def switch_space_recall(request: HttpRequest, space: Space) -> HttpResponseBase:
    set_chat_recall(space, "chat_recall" in request.POST)
    return go_back(request, page_url("chat", space))


@space_view("POST")
def save_as_source(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    session = sessions.get_session(space, session_id)
    ends = [sessions.get_message(session, message_id) for message_id in request.POST.getlist("message")]
    return redirect("source", space.uuid, transcripts.save_as_source(session, ends).record.uuid)


@space_view("GET", "POST")
def delete(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    session = sessions.get_session(space, session_id)
    if request.method == "POST":
        sessions.delete_session(session)
        messages.info(request, _("The conversation was deleted."))
        return redirect("chat", space.uuid)
    kept = Source.objects.of(space).without_text().filter(saved_from=session.thread)
    citing = Memory.objects.of(space).filter(record__citations__version__record__source__in=kept).distinct()
    return TemplateResponse(request, "chat/delete.html", {"session": session, "sources": kept, "memories": citing})
