from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from chat import sessions
from chat.topics import check_ins, services
from chat.views.forms import CheckInForm, TopicDayForm
from spaces.lib.lookup import find
from spaces.llm import model_settings
from spaces.models import Space
from spaces.views.pages import space_view


def _render_list(request: HttpRequest, space: Space) -> HttpResponse:
    return TemplateResponse(request, "chat/parts/topic_list.html", {"topics": services.list_standing(space)})


@space_view("GET")
def listing(request: HttpRequest, space: Space) -> HttpResponse:
    return _render_list(request, space)


@space_view("POST")
def make(request: HttpRequest, space: Space, message_id: UUID) -> HttpResponse:
    from chat.topics import noticing  # Its patterns would slow every start.

    noticing.make_topic(space, find(sessions.list_space_messages(space), message_id, "record__uuid"))
    return _render_list(request, space)


@space_view("POST")
def close(request: HttpRequest, space: Space, topic_id: UUID) -> HttpResponse:
    services.close(services.get_topic(space, topic_id), dismiss="dismiss" in request.POST)
    return _render_list(request, space)


@space_view("POST")
def set_day(request: HttpRequest, space: Space, topic_id: UUID) -> HttpResponse:
    services.set_day(services.get_topic(space, topic_id), TopicDayForm(request.POST).values()["day"])
    return _render_list(request, space)


@space_view("GET")
def unread(request: HttpRequest, space: Space) -> HttpResponse:
    return TemplateResponse(request, "chat/parts/unread.html", {"unread": check_ins.list_unread(space)})


@space_view("GET", "POST")
def settings(request: HttpRequest, space: Space) -> HttpResponse:
    if request.method == "POST":
        check_ins.save_settings(space, CheckInForm(request.POST).values())
        messages.success(request, _("Saved."))
        return redirect("check_ins", space.uuid)
    current = services.get_settings(space)
    context = {
        "form": CheckInForm(initial=vars(current)),
        "is_new": not current.pk,
        "has_model": model_settings.is_ready(),
    }
    return TemplateResponse(request, "chat/check_ins.html", context)
