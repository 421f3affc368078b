from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from changes.recall import recall
from changes.standing import distinct_changes
from spaces.models import Record, Space
from spaces.pages import space_view

SECTIONS = {
    Record.Kind.MEMORY: _("Confirmed memories"),
    Record.Kind.MESSAGE: _("Things you said before"),
    Record.Kind.SOURCE: _("Sources"),
    Record.Kind.SUMMARY_ITEM: _("Summary items"),
}


@space_view("GET")
def search(request: HttpRequest, space: Space) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    found = {heading: recall(space, kind, query, 5) for kind, heading in SECTIONS.items() if query}
    context = {
        "query": query,
        "sections": [(heading, recalled.rows) for heading, recalled in found.items()],
        "standings": distinct_changes(change for recalled in found.values() for change in recalled.changes),
        "is_empty": not any(recalled.hits or recalled.changes for recalled in found.values()),
    }
    return TemplateResponse(request, "search.html", context)
