"""Writing memories."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from changes.state.states import list_line
from knowledge import memories, relations, sources
from knowledge.memories import deletion, evidence, standing
from knowledge.memories.comparison import combine, list_differences
from knowledge.memories.decisions import MEMORY_RULES
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from knowledge.views.edit_form import EditForm, NamesLeftError
from knowledge.views.forms import CompareForm, NewMemoryForm, read_standing_tick
from spaces import quotes
from spaces.accounts import roles
from spaces.lib.errors import StaleError
from spaces.models import Record, Space, Status
from spaces.models.actor import OWNER
from spaces.review import withdrawal
from spaces.views.pages import next_url, page_url, passage_url, read_decider, space_view, wants_no_page

# What became of a memory written by hand, by its status before and after.
WRITTEN = {
    (None, Status.PENDING): gettext_lazy("Memory saved for review."),
    (None, Status.ACCEPTED): gettext_lazy("Memory confirmed."),
    (Status.PENDING, Status.PENDING): gettext_lazy("“%(title)s” was already waiting for review. It has this quote."),
    (Status.PENDING, Status.ACCEPTED): gettext_lazy("Memory confirmed."),
    (Status.ACCEPTED, Status.ACCEPTED): gettext_lazy("You had already confirmed “%(title)s”. It has this quote."),
    (Status.ARCHIVED, Status.PENDING): gettext_lazy("You had archived “%(title)s”. It is back in review."),
    (Status.ARCHIVED, Status.ACCEPTED): gettext_lazy("You had archived “%(title)s”. It is confirmed now."),
}
NOT_QUOTED = gettext_lazy("“%(title)s” is in this space already. Only a reviewer can add a quote to it.")
# For each of the editor's buttons: its service, its message, and the parameter that says where it leads.
SAVES: dict[str, tuple[Callable[..., Memory], Any, str]] = {
    "confirm": (memories.edit_and_accept, gettext_lazy("Memory confirmed."), "confirmed"),
    "share": (memories.edit_and_share, gettext_lazy("Shared with the space."), "shared"),
    "save": (memories.edit, gettext_lazy("Memory saved."), "next"),
}


@space_view("POST")
def create(request: HttpRequest, space: Space, source_id: UUID) -> HttpResponse:
    return create_from(request, space, sources.get_source(space, source_id).record)


def create_from(request: HttpRequest, space: Space, cited: Record) -> HttpResponse:
    """Save the posted memory of a source or a message, and go back to the passage that it quotes."""
    values = NewMemoryForm(request.POST).values()
    quote = quotes.QuoteFinder(cited.current).find(values.pop("quote"), near=values.pop("near"))
    memory, status_before = memories.write(
        space, Wording(**values), quote, confirm="confirm" in request.POST, actor=OWNER
    )
    told = WRITTEN[status_before, Status(memory.status)] if quotes.is_cited(memory.record, quote) else NOT_QUOTED
    messages.info(request, told % {"title": memory.title})
    return redirect(passage_url(space, cited, quote.start, quote.end))


@space_view("GET", "POST")
def edit(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponseBase:
    """Edit a memory. `?old=N` starts from an earlier version."""
    memory = memories.get_memory(space, memory_id)
    if request.method == "GET" and withdrawal.may_withdraw(MEMORY_RULES, memory) and not roles.may_decide(memory):
        messages.info(request, _("You have shared this. To edit it, withdraw it first."))
        return redirect("memory", space.uuid, memory_id)
    roles.check_may_decide(OWNER, memory)
    old = CompareForm(request.GET).values()["old"]
    start = memories.get_wording(memory, old or memory.revision)
    if old:  # Its file may have gained private tags since.
        title, body = memories.fit_tags(start.title, start.body, memory.record)
        start = replace(start, title=title, body=body)
    if request.method == "GET":
        return _render_editor(request, memory, start)
    form = EditForm(memory, request.POST, start)
    button = next((name for name in SAVES if name in request.POST), "save")
    save, told, destination = SAVES[button]
    wording = form.wording()
    revision = form.values()["revision"]
    always = read_standing_tick(request.POST)
    try:
        for citation_id, text in form.typed_quotes().items():
            evidence.replace_quote(memory, citation_id, text)
        form.check_privacy(memory)
        saved = save(memory, wording, revision, settles=form.settles_changes(), actor=OWNER)
        if button == "confirm" and always is not None:
            standing.apply_tick(saved, is_ticked=always, actor=OWNER)
    except StaleError as error:
        if wants_no_page(request):
            raise
        return _render_conflict(request, memories.reload_memory(memory), wording, revision, error)
    if wants_no_page(request):
        return HttpResponse(status=204)
    messages.info(request, told)
    back = next_url(request, page_url("memory", space, memory_id))
    return redirect(next_url(request, back, destination))


def _render_conflict(
    request: HttpRequest, memory: Memory, mine: Wording, revision: int, error: StaleError
) -> HttpResponse:
    """The editor again, holding what was typed together with what was changed elsewhere."""
    base = memories.get_wording(memory, min(max(revision, 1), memory.revision))
    theirs = memories.get_wording(memory, memory.revision)
    both = combine(base, mine, theirs)
    edits = {"their_edit": list_differences(base, theirs), "my_edit": list_differences(theirs, both)}
    asked = error.question if isinstance(error, NamesLeftError) else ""
    return _render_editor(request, memory, both, 409, stale=error, asked=asked, **edits)


def _render_editor(
    request: HttpRequest, memory: Memory, start: Wording, status: int = 200, /, **extra: object
) -> HttpResponse:
    context = {
        "memory": memory,
        "form": EditForm(memory, start=start),
        "is_ticked": read_standing_tick(request.POST),
        "evidence": quotes.get_context(memory.record),
        "back": next_url(request, page_url("memory", memory.space, memory.record.uuid)),
    }
    return TemplateResponse(request, "knowledge/edit.html", context | extra, status=status)


@space_view("POST")
def accept(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = memories.get_memory(space, memory_id)
    memories.accept(memory, was=request.POST.get("was"), outright=False, **read_decider(request))
    return redirect("memory", space.uuid, memory_id)


@space_view("POST")
def set_standing(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = memories.get_memory(space, memory_id)
    if "end" in request.POST:
        standing.end_standing(memory, actor=OWNER)
    else:
        standing.make_standing(memory, request.POST.get("repository", ""), **read_decider(request))
    return redirect("memory", space.uuid, memory_id)


@space_view("POST")
def archive(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memories.archive(memories.get_memory(space, memory_id), **read_decider(request))
    return redirect("memory", space.uuid, memory_id)


@space_view("POST")
def restore(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = memories.restore(memories.get_memory(space, memory_id), **read_decider(request))
    messages.info(
        request, _("It is back in review.") if memory.status == Status.PENDING else _("It is back in recall.")
    )
    return redirect("memory", space.uuid, memory_id)


@space_view("GET", "POST")
def delete(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = memories.get_memory(space, memory_id)
    roles.check_may_decide(OWNER, memory)
    if request.method == "POST":
        deletion.delete_memory(memory, **read_decider(request))
        messages.info(request, _("The memory was deleted."))
        return redirect("library", space.uuid)
    context = {
        "memory": memory,
        "plan": deletion.preview(memory),
        "relation_count": relations.list_memory_relations(memory).count(),
        "change_states": [each for each in list_line(space, memory.record) if each.change.status == Status.ACCEPTED],
    }
    return TemplateResponse(request, "knowledge/memory_delete.html", context)
