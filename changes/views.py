from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from changes import editor, services
from changes.copies.candidates import Copy
from changes.copies.offers import find_copies
from changes.coverage import passages
from changes.coverage.covers import RecordSpan, get_target
from changes.decisions import CHANGE_RULES
from changes.forms import ChangeForm
from changes.models import Change
from changes.recall import Recall
from changes.review import build_comparison_context
from changes.state import states
from changes.state.states import directory
from spaces.accounts import roles
from spaces.lib import limits
from spaces.lib.errors import StaleError
from spaces.lib.pagination import paginate
from spaces.models import Record, Role, Space, Status
from spaces.models.actor import OWNER
from spaces.quotes import Quote, QuoteFinder
from spaces.views.pages import page_url, passage_url, read_decider, redirect_to_next, space_view

TABS = [*Status.choices, (Change.State.UNAVAILABLE.value, Change.State.UNAVAILABLE.label)]


@space_view("GET")
def listing(request: HttpRequest, space: Space) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    status = request.GET.get("status", "")
    context: dict[str, object] = {"query": query, "status": status, "tabs": TABS}
    if query:
        recall = Recall(space, query)
        context["targets"] = [hit for own in recall.find_all(services.TARGET_KINDS, 8).values() for hit in own]
        context["change_states"] = recall.find_changes(12)
    else:
        page = paginate(directory(space, status), "created_at", request.GET.get("before"), 40)
        context |= {"page": page, "change_states": states.get_states(page)}
    return TemplateResponse(request, "changes/list.html", context)


@space_view("GET")
def detail(request: HttpRequest, space: Space, change_id: UUID) -> HttpResponse:
    change = states.get_change(space, change_id)
    context = build_comparison_context(change) | {
        "line": states.list_line(space, change.target.record, change.find_current_passage()),
        "may_decide": CHANGE_RULES.is_private(change) or roles.may(space, Role.REVIEWER),
        "may_propose": change.is_private or roles.may(space, Role.CONTRIBUTOR),
    }
    if change.status != Status.ARCHIVED and not states.is_hidden(change):
        context["copies"] = find_copies(space, get_target(change), change)
    return TemplateResponse(request, "changes/detail.html", context)


@space_view("POST")
def accept(request: HttpRequest, space: Space, change_id: UUID) -> HttpResponseBase:
    """Confirm a change. With `only`, the posted copies take the place of those that it had."""
    change = states.get_change(space, change_id)
    copies = _read_copies(space, request.POST)
    was = request.POST.get("was")
    if "only" in request.POST:
        target = _read_target(space, change.target.record.uuid, request.POST) if "passage" in request.POST else None
        editor.accept_with_only(change, copies, was=was, target=target, **read_decider(request))
    else:
        services.accept(change, copies, was=was, **read_decider(request))
    return redirect_to_next(request, page_url("change", space, change_id))


@space_view("POST")
def save_copies(request: HttpRequest, space: Space, change_id: UUID) -> HttpResponse:
    editor.set_copies(states.get_change(space, change_id), _read_copies(space, request.POST), actor=OWNER)
    messages.info(request, _("Saved."))
    return redirect("change", space.uuid, change_id)


@space_view("POST")
def archive(request: HttpRequest, space: Space, change_id: UUID) -> HttpResponse:
    services.archive(states.get_change(space, change_id), **read_decider(request))
    return redirect("change", space.uuid, change_id)


@space_view("POST")
def carry(request: HttpRequest, space: Space, change_id: UUID) -> HttpResponseBase:
    services.carry(states.get_change(space, change_id), **read_decider(request))
    return redirect_to_next(request, page_url("change", space, change_id))


@space_view("GET", "POST")
def write(request: HttpRequest, space: Space, record_id: UUID, explain: editor.Explainer) -> HttpResponse:
    """Write a change. `passage` names the part that no longer stands."""
    target = _read_target(space, record_id, request.POST or request.GET)
    if not target.record.private_to_id:
        roles.require(space, Role.CONTRIBUTOR)
    if request.method == "GET":
        return _render_form(request, space, target)
    if same := _check_as_shown(target, request.POST):
        return redirect("change", space.uuid, same.uuid)
    statement = ChangeForm(request.POST).statement()
    cited = request.POST.get("evidence")
    evidence = _read_quote(request, space, cited) if cited else explain
    copies = _read_copies(space, request.POST)
    confirm = "confirm" in request.POST
    only = "only" in request.POST
    change = editor.write(target, statement, evidence, copies, confirm=confirm, only=only, **read_decider(request))
    return redirect("change", space.uuid, change.record.uuid)


def _render_form(request: HttpRequest, space: Space, target: RecordSpan) -> HttpResponse:
    record = target.record
    query = request.GET.get("q", "").strip()
    kinds = (Record.Kind.MESSAGE, Record.Kind.SOURCE) if query else ()
    initial = {"kind": request.GET.get("kind", Change.Kind.CORRECTION), "revision": record.current.number}
    holding = states.find_holding(space, record, target.span if target.end else None)
    choices = {} if holding else passages.describe_choices(target)
    copies = find_copies(space, target)
    if choices.get("choices") and not target.end:  # The ticks follow the part that is yet to be chosen.
        copies = [replace(each, is_ticked=False) for each in copies]
    context = choices | {
        "target": record,
        "extent": target,
        "holding": holding,
        "seen": [each.uuid for each in states.list_line(space, record, None) if each.state == Change.State.ACTIVE],
        "back": page_url("changes", space) if record.kind == Record.Kind.DELETED else passage_url(space, record),
        "form": ChangeForm(initial=initial),
        "copies": copies,
        "query": query,
        "hits": [
            hit for own in Recall(space, query).find_all(kinds, 4).values() for hit in own if hit.record != record
        ],
    }
    return TemplateResponse(request, "changes/write.html", context)


@space_view("GET")
def copy_list(request: HttpRequest, space: Space, record_id: UUID) -> HttpResponse:
    """The list of copies again, after the owner has searched for more or chosen another passage."""
    target = _read_target(space, record_id, request.GET)
    find = request.GET.get("find", "").strip()
    change = states.get_change(space, request.GET["change"]) if request.GET.get("change") else None
    copies = find_copies(space, target, change, find)
    if "find" in request.GET:  # The owner's ticks stay as they are.
        ticked = {each: Copy(each, each.text, is_ticked=True) for each in _read_copies(space, request.GET)}
        copies = [
            *ticked.values(),
            *(replace(each, is_ticked=False) for each in copies if each.extent not in ticked),
        ]
    return TemplateResponse(request, "changes/parts/copy_list.html", {"copies": copies, "find": find})


def _check_as_shown(target: RecordSpan, fields: QueryDict) -> states.ChangeState | None:
    """Refuse a form that was written before the change that holds now, or return that if it says the same."""
    holding = states.find_holding(target.record.space, target.record, target.span if target.end else None)
    if not holding or "seen" not in fields or str(holding.uuid) in fields["seen"]:
        return None
    if (holding.change.kind, holding.statement) != (fields.get("kind"), fields.get("body", "").strip()):
        message = _("This has been changed to “%(text)s” since you opened it. Reload the page: your words are kept.")
        raise StaleError(message % {"text": limits.shorten(holding.statement, limits.CHANGE_TITLE)})
    return holding


def _read_target(space: Space, record_id: UUID, fields: QueryDict) -> RecordSpan:
    services.check_target(space, record := services.get_record(space, record_id))
    return services.check_span(record, passages.read_passage(record, fields))


def _read_copies(space: Space, fields: QueryDict) -> list[RecordSpan]:
    """The copies that a form names, each as an id, or as "id:start:end"."""
    named = (value.partition(":") for value in fields.getlist("copy"))
    return [
        services.check_span(services.get_record(space, uuid), passages.read_span(span)) for uuid, _colon, span in named
    ]


def _read_quote(request: HttpRequest, space: Space, field: str) -> Quote:
    """The quote in a field whose name begins with its record's id."""
    version = services.get_record(space, field.partition("_")[0]).current
    return QuoteFinder(version).find(request.POST.get(field, ""))
