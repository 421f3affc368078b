from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from mcpbridge.connect import configuration, health, services
from mcpbridge.hosts import HOSTS
from mcpbridge.transport import keys
from mcpbridge.views.forms import ConnectForm, DisconnectForm
from spaces.lib.errors import AppError
from spaces.models import Space
from spaces.views.pages import refuse_on_a_server, space_view


@space_view("GET", "POST")
def setup(request: HttpRequest, space: Space) -> HttpResponse:
    """The page that connects an agent.

    POST makes a key. It is shown in this response alone, so there is no redirect.
    """
    new_key = keys.create_key(space, request.POST.get("name", ""))[1] if request.method == "POST" else ""
    context = {"new_key": new_key, "keys": space.agent_keys.all()}
    if settings.PUBLIC_URL:
        return TemplateResponse(request, "mcpbridge/team_setup.html", context | _build_team_context(new_key))
    return TemplateResponse(request, "mcpbridge/setup.html", context | _build_local_context(request, space))


def _build_team_context(new_key: str) -> dict[str, Any]:
    return {
        "commands": [(host.title, configuration.build_connect_command(name)) for name, host in HOSTS.items()],
        "http_url": keys.get_resource(),
        "http_config": configuration.as_json(configuration.build_http_entry(new_key or "KEY")),
    }


def _build_local_context(request: HttpRequest, space: Space) -> dict[str, Any]:
    entry = configuration.build_server_entry(space)
    return {
        **_build_connections_context(),
        "form": ConnectForm(),
        "claude_code": configuration.as_claude_command(entry),
        "cursor": configuration.as_json(entry),
        "codex": configuration.as_codex_toml(entry),
        "skill": settings.ASSETS_DIR / "skills" / "xingxi",
        "http_url": request.build_absolute_uri("/mcp"),
    }


def _build_connections_context() -> dict[str, Any]:
    """A damaged record must not shut the user out of the keys on the same page."""
    try:
        states = health.inspect_connections()
    except AppError as error:
        return {"record_error": error}
    hosts = [(host, [state for state in states if state.connection.host == name]) for name, host in HOSTS.items()]
    return {"hosts": hosts, "states": states}


@space_view("POST")
def preview(request: HttpRequest, space: Space) -> HttpResponse:
    """A POST, though it changes nothing, so that following a link never reads the user's home folder."""
    refuse_on_a_server()
    outcome = services.connect(space=space, dry_run=True, **ConnectForm(request.POST).values())
    return TemplateResponse(request, "mcpbridge/preview.html", {"outcome": outcome})


@space_view("POST")
def connect(request: HttpRequest, space: Space) -> HttpResponse:
    refuse_on_a_server()
    outcome = services.connect(space=space, **ConnectForm(request.POST).values())
    messages.info(request, _("Connected, from the agent's next session."))
    for warning in outcome.warnings:
        messages.warning(request, warning)
    return redirect("agent_setup", space.uuid)


@space_view("POST")
def disconnect(request: HttpRequest, space: Space) -> HttpResponse:
    refuse_on_a_server()
    outcome = services.remove(**DisconnectForm(request.POST).values())
    messages.info(request, _("Disconnected. What was recorded stays."))
    for warning in outcome.warnings:
        messages.warning(request, warning)
    return redirect("agent_setup", space.uuid)


@space_view("POST")
def revoke_key(request: HttpRequest, space: Space, key_id: UUID) -> HttpResponse:
    keys.revoke_key(space, key_id)
    return redirect("agent_setup", space.uuid)
