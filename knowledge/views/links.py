"""Joining a memory to other memories and to more evidence."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from changes.recall import Recall
from changes.state.states import find_current_changes
from knowledge import memories, proposals, relations, sources
from knowledge.memories import duplicates
from knowledge.models import Memory
from knowledge.views.forms import QuoteForm, RelationForm, read_standing_tick
from spaces.accounts import roles
from spaces.models import Record, Role, Space, Status
from spaces.models.actor import OWNER
from spaces.quotes import QuoteFinder
from spaces.review.place import read_place
from spaces.search.hits import Hit
from spaces.search.query import Query
from spaces.views.pages import page_url, read_decider, redirect_to_next, space_view, wants_no_page

CHOICES = 12


def _render_chooser(request: HttpRequest, memory: Memory, template: str, **extra: object) -> HttpResponse:
    """Offer the memories that match what was typed; at first, the ones most like this one."""
    query = request.GET.get("q", "").strip()
    found = (
        _find_candidates(memory, query)
        if query
        else _find_candidates(memory, duplicates.build_query(memory)) or _find_candidates(memory, "")
    )
    return TemplateResponse(request, template, {"memory": memory, "query": query, "hits": found, **extra})


def _find_candidates(memory: Memory, query: str) -> list[Hit]:
    """The memories to offer.

    Pending ones are offered only to a pending memory, since a confirmed one merged into them would leave recall.
    """
    pending = duplicates.search_pending(memory, query, CHOICES) if memory.status == Status.PENDING else []
    shared = [hit for hit in pending if not hit.record.private_to_id]
    found = [*duplicates.search_confirmed(memory, query, CHOICES), *shared]
    return sorted(found, key=lambda hit: -hit.score)[:CHOICES]


@space_view("GET", "POST", needs=Role.REVIEWER)
def merge(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponseBase:
    memory = memories.get_memory(space, memory_id)
    if request.method == "GET":
        return _render_chooser(
            request, memory, "knowledge/merge.html", is_changed=bool(find_current_changes(space, [memory.pk]))
        )
    kept = memories.get_memory(space, request.POST.get("other", ""))
    memories.merge(memory, kept, always=read_standing_tick(request.POST), **read_decider(request))
    if wants_no_page(request):
        return HttpResponse(status=204)
    messages.info(request, _("Merged into “%(title)s”.") % {"title": kept.title})
    return redirect_to_next(request, page_url("memory", space, kept.record.uuid))


@space_view("GET", "POST", needs=Role.REVIEWER)
def relate(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponseBase:
    memory = memories.get_memory(space, memory_id)
    if request.method == "GET":
        return _render_chooser(request, memory, "knowledge/relate.html", form=RelationForm())
    other = memories.get_memory(space, request.POST.get("other", ""))
    relations.draw(memory, other, RelationForm(request.POST).chosen_label(), actor=OWNER)
    return redirect_to_next(request, page_url("memory", space, memory_id))


@space_view("POST")
def remove_relation(request: HttpRequest, space: Space, relation_id: UUID) -> HttpResponseBase:
    relation = relations.get_relation(space, relation_id)
    relations.set_status(relation, Status.ARCHIVED, actor=OWNER)
    return redirect_to_next(request, page_url("memory", space, relation.source.record.uuid))


@space_view("GET", "POST")
def add_quote(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = memories.get_memory(space, memory_id)
    roles.check_may_decide(OWNER, memory)
    if request.method == "GET":
        query = request.GET.get("q", "").strip()
        hits = Recall(space, query or Query(duplicates.build_query(memory))).find(Record.Kind.SOURCE, CHOICES)
        return TemplateResponse(request, "knowledge/add_quote.html", {"memory": memory, "query": query, "hits": hits})
    values = QuoteForm(request.POST).values()
    source = sources.get_source(space, request.POST.get("source", ""))
    quote = QuoteFinder(source.record.current).find(values["quote"], near=values["near"])
    memories.add_quote(memory, quote, actor=OWNER)
    return redirect("memory", space.uuid, memory_id)


@space_view("POST")
def remove_quote(request: HttpRequest, space: Space, memory_id: UUID, citation_id: int) -> HttpResponse:
    memories.remove_quote(memories.get_memory(space, memory_id), citation_id, actor=OWNER)
    return redirect("memory", space.uuid, memory_id)


@space_view("POST")
def turn_into_change(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    target = memories.get_memory(space, request.POST.get("other", ""))
    change = proposals.turn_into_change(memories.get_memory(space, memory_id), target, **read_decider(request))
    messages.info(request, _("It is now a change. Check it, and confirm."))
    # The change is the newest item, and a list of memories alone would not hold it.
    place = read_place(request.POST) | {"kind": "", "before": ""}
    made = change.record.uuid
    return redirect(page_url("review", space, **place, item=made, undo=f"{memory_id}@memory@archived", made=made))
