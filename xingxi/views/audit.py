from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.http import require_GET

from spaces.models import Space
from spaces.views.pages import space_view, team_only
from xingxi.accounts import audit_log


@team_only
@space_view("GET")
def of_space(request: HttpRequest, space: Space) -> HttpResponse:
    page = audit_log.list_space_entries(space, request.GET.get("before"))
    items = audit_log.load_items(space, page)
    rows = [(entry, items.get(entry.item)) for entry in page]
    return TemplateResponse(request, "xingxi/accounts/space_audit.html", {"page": page, "rows": rows})


@team_only
@require_GET
def of_server(request: HttpRequest) -> HttpResponse:
    page = audit_log.list_server_entries(request.GET.get("before"))
    rows = [(entry, None) for entry in page]
    return TemplateResponse(request, "xingxi/accounts/server_audit.html", {"page": page, "rows": rows})
