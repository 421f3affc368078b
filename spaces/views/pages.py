"""What the pages of a space share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypedDict
from uuid import UUID

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from spaces.accounts import roles
from spaces.lib.errors import ForbiddenError, NotFoundError
from spaces.lib.forms import Form, OffsetField
from spaces.lib.spans import Span
from spaces.models import Record, Role, Space
from spaces.models.actor import OWNER, Actor

View = Callable[..., HttpResponseBase]


def space_view(*methods: str, needs: Role | None = None) -> Callable[[View], View]:
    """Pass the view the space that its URL names, and give it to the template as well.

    Services check the role for what they write. `needs` is for a page that a lesser role must not even open.
    """

    def decorate(view: View) -> View:
        @require_http_methods(list(methods))
        @wraps(view)
        def wrapper(request: HttpRequest, space_id: UUID, **kwargs: Any) -> HttpResponseBase:
            if not (space := Space.objects.filter(uuid=space_id).first()):
                raise NotFoundError(_("There is no such space, or it is not one of yours."))
            if needs:
                roles.require(space, needs)
            response = view(request, space, **kwargs)
            if isinstance(response, TemplateResponse):
                response.context_data = {"space": space, **(response.context_data or {})}
            return response

        return wrapper

    return decorate


def for_administrators(view: View) -> View:
    """For a page that concerns the whole server. It goes under `space_view`, so that a non-member learns nothing."""

    @wraps(view)
    def wrapper(*args: Any, **kwargs: Any) -> HttpResponseBase:
        roles.require_administrator()
        return view(*args, **kwargs)

    return wrapper


def team_only(view: View) -> View:
    """For a page that does not exist without accounts."""

    @wraps(view)
    def wrapper(*args: Any, **kwargs: Any) -> HttpResponseBase:
        if not settings.PUBLIC_URL:
            raise Http404
        return view(*args, **kwargs)

    return wrapper


def refuse_on_a_server() -> None:
    """Keep a page from naming a path on a team's server, or touching its home folder."""
    if settings.PUBLIC_URL:
        raise ForbiddenError(_("On a team server, only a command that is run on it can reach its files."))


def page_url(name: str, space: Space, *args: object, **query: object) -> str:
    given = {key: value for key, value in query.items() if value not in (None, "")}
    return reverse(name, args=[space.uuid, *args], query=given)


def passage_url(space: Space, record: Record, start: int = 0, end: int = 0) -> str:
    if not end:
        return page_url(record.kind, space, record.uuid)
    return page_url(record.kind, space, record.uuid, start=start, end=end) + "#passage"


def redirect_to_next(request: HttpRequest, default: str) -> HttpResponseBase:
    return redirect(next_url(request, default))


def next_url(request: HttpRequest, default: str, name: str = "next") -> str:
    """The page of this site that the form or link named."""
    wanted = request.POST.get(name) or request.GET.get(name, "")
    is_safe = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return wanted if is_safe else default


def wants_no_page(request: HttpRequest) -> bool:
    """Whether a form was sent by a page that has moved on, and needs to hear only that it worked (RFC 7240)."""
    return request.headers.get("Prefer") == "return=minimal"


class RevisionForm(Form):
    revision = forms.IntegerField(required=False)


class Decider(TypedDict):
    actor: Actor
    revision: int | None


def read_decider(request: HttpRequest) -> Decider:
    """What the gate needs to know of a posted decision: who makes it, and which revision they read."""
    return {"actor": OWNER, "revision": RevisionForm(request.POST).values()["revision"]}


class SpanForm(Form):
    start = OffsetField()
    end = OffsetField()


def requested_span(request: HttpRequest) -> Span | None:
    values = SpanForm(request.GET).values()
    return (values["start"], values["end"]) if values["start"] < values["end"] else None
