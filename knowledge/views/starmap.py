from uuid import UUID

from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from changes.standing import current_changes
from knowledge import memories, onboarding, queries, relations
from knowledge.forms import LibraryFilter, RelationForm
from knowledge.models import Memory
from knowledge.starmap import chart
from knowledge.views.memories import memory_context
from spaces.models import Record, Space, Status
from spaces.pages import space_view
from spaces.search.filtering import holding_every_word
from xingxi.lib.paging import Page, paginate


@space_view("GET", "POST")
def page(request: HttpRequest, space: Space) -> HttpResponse:
    """POST forgets every place, so that the sky is arranged afresh."""
    if request.method == "POST":
        space.stars.all().delete()
        return redirect("star_map", space.uuid)
    context = {"kinds": Memory.Kind.choices, "progress": onboarding.progress_of(space)}
    return TemplateResponse(request, "starmap/map.html", context)


@space_view("GET")
def data(request: HttpRequest, space: Space) -> HttpResponse:
    return JsonResponse(chart.chart_of(space), json_dumps_params={"ensure_ascii": False})


@space_view("GET")
def matches(request: HttpRequest, space: Space) -> HttpResponse:
    passages = holding_every_word(space, Record.Kind.MEMORY, request.GET.get("q", ""))
    return JsonResponse({"ids": list(passages.values_list("record__uuid", flat=True))})


@space_view("GET")
def star(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    context = memory_context(memories.get_memory(space, memory_id)) | {"form": RelationForm()}
    return TemplateResponse(request, "starmap/star.html", context)


@space_view("GET")
def as_list(request: HttpRequest, space: Space) -> HttpResponse:
    chosen = LibraryFilter(request.GET).values()
    status = chosen["status"] or Status.ACCEPTED
    rows = queries.library(space, status=status, kind=chosen["kind"], query=chosen["q"]).select_related("star")
    outgoing = relations.relations_in(space).exclude(status=Status.ARCHIVED).exclude(target__status=Status.ARCHIVED)

    def read() -> Page[Memory]:
        return paginate(
            rows.prefetch_related(Prefetch("outgoing", outgoing)), "updated_at", request.GET.get("before"), 60
        )

    shown = read()
    if not all(hasattr(memory, "star") for memory in shown):
        chart.ensure_placed(space)
        shown = read()
    numbers = {memory.pk: memory.star.constellation for memory in shown if hasattr(memory, "star")}
    names, changed = chart.constellation_names(space, numbers.values()), current_changes(space, list(numbers))
    listed = [(names.get(numbers.get(memory.pk, -1), ""), memory, changed.get(memory.pk)) for memory in shown]
    context = {"page": shown, "rows": sorted(listed, key=lambda row: row[0]), "status": status, "query": chosen["q"]}
    return TemplateResponse(request, "starmap/list.html", context)
