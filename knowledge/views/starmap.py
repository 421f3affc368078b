from itertools import chain
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.vary import vary_on_headers
from django_htmx.middleware import HtmxDetails

from changes.coverage.marks import find_marks
from changes.state.states import find_current_changes
from knowledge import memories, sources
from knowledge.memories import queries
from knowledge.models import Memory
from knowledge.notes.index import has_notes
from knowledge.notes.links import find_backlinks
from knowledge.notes.viewer import open_excerpt
from knowledge.starmap import background, chart, star_list
from knowledge.starmap.contents import Contents
from knowledge.views import onboarding
from knowledge.views.forms import RelationForm, SkyFilter
from knowledge.views.memories import build_memory_context
from spaces.accounts import roles
from spaces.db.lists import any_of
from spaces.lib.lookup import find
from spaces.models import Record, Role, Space, Status
from spaces.search.filtering import find_with_all_words
from spaces.views.pages import page_url, space_view

STAR_FIELDS = ("id", "title", "kind", "state", "weight", "constellation", "at")  # in the order of sky/scene.js


@space_view("GET", "POST")
def page(request: HttpRequest, space: Space) -> HttpResponse:
    """The star map. POST forgets every place, so that the sky is arranged afresh."""
    if request.method == "POST":
        roles.require(space, Role.REVIEWER)
        chart.forget_places(space)
        return redirect("star_map", space.uuid)
    context = {
        "kinds": Memory.Kind.choices,
        "progress": onboarding.check_first_steps(space),
        "has_notes": has_notes(space),
    }
    return TemplateResponse(request, "knowledge/starmap/map.html", context)


@space_view("GET")
def data(request: HttpRequest, space: Space) -> HttpResponse:
    if background.is_placing(space):
        return JsonResponse({"isPlacing": True})
    return _send_chart(chart.build_chart(space))


@space_view("GET")
def outline(request: HttpRequest, space: Space) -> HttpResponse:
    return _send_chart({"stars": chart.build_outline(space), "edges": [], "links": [], "names": {}})


def _send_chart(found: dict[str, Any]) -> HttpResponse:
    """Each star goes as a row of values, which halves the size."""
    rows = [[star.get(name) for name in STAR_FIELDS] for star in found["stars"]]
    return JsonResponse(found | {"stars": rows}, json_dumps_params={"ensure_ascii": False, "separators": (",", ":")})


@space_view("GET")
def matches(request: HttpRequest, space: Space) -> HttpResponse:
    kinds = (Record.Kind.MEMORY, Record.Kind.SOURCE)
    query = request.GET.get("q", "")
    found = (
        find_with_all_words(space, kind, query).passages().values_list("record__uuid", flat=True) for kind in kinds
    )
    return JsonResponse({"ids": list(dict.fromkeys(chain(*found)))})


@space_view("GET")
@vary_on_headers("HX-Request", "HX-Boosted")
def star(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    """The panel's fragment. Asked for as a whole page, it leads to the sky with that star open."""
    memory = memories.get_memory(space, memory_id)
    htmx = HtmxDetails(request)
    if htmx and not htmx.boosted:
        return TemplateResponse(
            request, "knowledge/starmap/star.html", build_memory_context(memory) | {"form": RelationForm()}
        )
    if memory.status == Status.ARCHIVED or memory.private_to_id:
        return redirect("memory", space.uuid, memory_id)
    return redirect(page_url("star_map", space, star=memory_id))


@space_view("GET")
@vary_on_headers("HX-Request", "HX-Boosted")
def note(request: HttpRequest, space: Space, source_id: UUID) -> HttpResponse:
    """The panel's fragment for a note. Asked for as a whole page, it leads to the note."""
    source = sources.get_source(space, source_id)
    htmx = HtmxDetails(request)
    if not htmx or htmx.boosted:
        return redirect("source", space.uuid, source_id)
    context = {
        "source": source,
        "excerpt": (excerpt := open_excerpt(source)),
        "marks": find_marks(space, source.record.current, excerpt.start, excerpt.next),
        "citing": queries.take_first_few(sources.list_citing_memories(source)),
        "backlinks": find_backlinks(source),
    }
    return TemplateResponse(request, "knowledge/starmap/note.html", context)


@space_view("GET")
def as_list(request: HttpRequest, space: Space) -> HttpResponse:
    chosen = SkyFilter(request.GET).values()
    if background.is_placing(space):
        return TemplateResponse(request, "knowledge/starmap/placing.html")
    chosen["status"] = chosen["status"] or Status.ACCEPTED
    in_sky = space.records.filter(kind__in=(Record.Kind.MEMORY, Record.Kind.SOURCE)).select_related("current")
    centre = chosen["near"] and find(in_sky, chosen["near"])
    is_hidden = chosen["notes"] == "hidden"
    only_notes = chosen["notes"] == "only"
    # Laying out reads the whole sky, which a plain list of memories seldom needs.
    contents = chart.ensure_placed(space) if centre or only_notes or chart.has_gaps(space) else None
    near = Q(pk__in=any_of(contents.near(centre.pk, with_notes=not is_hidden))) if centre and contents else Q()
    if only_notes and contents:
        listed = _note_list(space, contents, chosen["q"], near, request.GET.get("before"))
    else:
        listed = _memory_list(space, chosen, near, request.GET.get("before"))
    filters = {name: chosen[name] or None for name in ("q", "kind", "near")}
    context = listed | {
        "chosen": chosen,
        "centre": centre and centre.current,
        "has_notes": has_notes(space),
        "is_filtered": any(filters.values()),
        "kinds": Memory.Kind.choices,
        "chosen_kinds": [Memory.Kind(kind).label for kind in chosen["kind"]],
        "sky_url": page_url("star_map", space, **filters, notes="hidden" if is_hidden else None),
    }
    return TemplateResponse(request, "knowledge/starmap/list.html", context)


def _memory_list(space: Space, chosen: dict[str, Any], near: Q, before: str | None) -> dict[str, Any]:
    found = queries.list_library(space, status=chosen["status"], query=chosen["q"]).filter(near, private_to=None)
    if chosen["kind"]:
        found = found.filter(kind__in=chosen["kind"])
    shown = star_list.paginate_constellations(found, "updated_at", before)
    members = star_list.list_page_members(shown, found, space)
    names = chart.name_constellations(space, (group.pk for group in shown))
    changed = find_current_changes(space, [memory.pk for memory in members])
    rows = [(names.get(memory.star.constellation, ""), memory, changed.get(memory.pk)) for memory in members]
    return {"page": shown, "rows": rows}


def _note_list(space: Space, contents: Contents, query: str, near: Q, before: str | None) -> dict[str, Any]:
    found = queries.list_notes(space, query).filter(near)
    shown = star_list.paginate_constellations(found, "created_at", before)
    names = chart.name_constellations(space, (group.pk for group in shown))
    rows = [
        (names.get(row.note.star.constellation, ""), row) for row in star_list.list_page_notes(shown, found, contents)
    ]
    return {"page": shown, "note_rows": rows}
