"""Choosing, making and setting up spaces."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from spaces import services
from spaces.accounts import roles, visitors
from spaces.lib import acting
from spaces.models import Right, Role, Space
from spaces.views.forms import NewSpaceForm, SpaceForm
from spaces.views.pages import space_view


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    if space := Space.objects.first():
        return redirect("space", space.uuid)
    if visitors.signed_in():
        return TemplateResponse(request, "spaces/none.html", {"name": acting.person_name()})
    return redirect("space_create")


@space_view("GET")
def enter(request: HttpRequest, space: Space) -> HttpResponse:
    return redirect("star_map", space.uuid)


@require_http_methods(["GET", "POST"])
def create(request: HttpRequest) -> HttpResponse:
    roles.require_right(Right.SPACES)
    if request.method == "GET":
        return TemplateResponse(request, "spaces/create.html", {"form": NewSpaceForm()})
    return redirect("space", services.create_space(**NewSpaceForm(request.POST).values()).uuid)


@space_view("GET", "POST", needs=Role.OWNER)
def settings(request: HttpRequest, space: Space) -> HttpResponse:
    if request.method == "GET":
        form = SpaceForm(initial={name: getattr(space, name) for name in SpaceForm.base_fields})
        return TemplateResponse(request, "spaces/settings.html", {"form": form})
    services.update_space(space, **SpaceForm(request.POST).values())
    messages.info(request, _("Saved."))
    return redirect("space_settings", space.uuid)


@space_view("POST")
def delete(request: HttpRequest, space: Space) -> HttpResponse:
    services.delete_space(space, request.POST.get("typed_name", ""))
    messages.info(request, _("The space was deleted."))
    return redirect("home")
