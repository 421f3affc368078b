from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from changes.coverage.marks import find_marks
from changes.recall import recall
from changes.state.states import get_states, list_changes
from knowledge import sources
from knowledge.memories import queries
from knowledge.models import Source
from knowledge.notes import viewer
from knowledge.notes.index import is_markdown
from knowledge.notes.links import find_backlinks
from knowledge.notes.syntax import section_span
from knowledge.views.forms import NewMemoryForm, PasteForm, SourceViewForm
from spaces.accounts import roles
from spaces.lib import limits
from spaces.lib.pagination import paginate
from spaces.models import Record, Space
from spaces.models.actor import OWNER
from spaces.text.viewer import open_window
from spaces.views.pages import requested_span, space_view


@space_view("GET")
def listing(request: HttpRequest, space: Space) -> HttpResponse:
    context: dict[str, object] = {"paste_form": PasteForm(), "query": (query := request.GET.get("q", "").strip())}
    if query:
        context["found"] = recall(space, Record.Kind.SOURCE, query, 30, once=True)
    else:
        context["page"] = paginate(queries.list_sources(space), "created_at", request.GET.get("before"), 40)
    return TemplateResponse(request, "knowledge/sources.html", context)


@space_view("POST")
def paste(request: HttpRequest, space: Space) -> HttpResponse:
    source, is_new = sources.add_source(
        space, **PasteForm(request.POST).values(), channel=Source.Channel.PASTE, actor=OWNER
    )
    if not is_new:
        messages.info(request, _("You already had this source."))
    return redirect("source", space.uuid, source.record.uuid)


@space_view("GET")
def detail(request: HttpRequest, space: Space, source_id: UUID) -> HttpResponse:
    source = sources.get_source(space, source_id)
    asked = SourceViewForm(request.GET).values()
    focus = requested_span(request)
    if not focus and asked["section"]:
        focus = section_span(source.body, asked["section"])
    can_render = is_markdown(source)
    rendered = viewer.open_window(source, focus, asked["offset"]) if can_render and not asked["plain"] else None
    window = rendered or open_window(source.record.current, focus, request.GET)
    context = {
        "source": source,
        "window": window,
        "marks": find_marks(space, source.record.current, window.start, window.next),
        "can_render": can_render,
        "is_rendered": bool(rendered),
        "backlinks": find_backlinks(source),
        "citing": queries.take_first_few(sources.list_citing_memories(source)),
        "form": NewMemoryForm(),
    }
    return TemplateResponse(request, "knowledge/source.html", context)


@space_view("GET", "POST")
def delete(request: HttpRequest, space: Space, source_id: UUID) -> HttpResponse:
    source = sources.get_source(space, source_id)
    roles.check_may_decide(OWNER, source)
    if request.method == "GET":
        changes = get_states(list_changes(space).filter(evidence__in=sources.list_texts(source)))
        citing = {
            effect: queries.take_first_few(memories)
            for effect, memories in sources.group_memories_by_effect(source).items()
        }
        context = {
            "source": source,
            "earlier": source.record.replaces.count(),
            "attachments": Source.objects.of(space).attached_to(source).without_text()[: limits.LIST],
            "citing": citing,
            "change_states": changes,
        }
        return TemplateResponse(request, "knowledge/source_delete.html", context)
    sources.delete_source(source, actor=OWNER)
    messages.info(request, _("The source was deleted."))
    return redirect("workshop", space.uuid)
