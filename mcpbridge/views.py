from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from mcpbridge import configuration
from spaces.models import Space
from spaces.pages import space_view


@space_view("GET")
def setup(request: HttpRequest, space: Space) -> HttpResponse:
    entry = configuration.server_entry(space)
    context = {
        "claude_code": configuration.as_claude_command(entry),
        "cursor": configuration.as_json(entry),
        "codex": configuration.as_codex_toml(entry),
    }
    return TemplateResponse(request, "agents/setup.html", context)
