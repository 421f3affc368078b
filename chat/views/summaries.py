from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from changes.state.states import find_current_changes
from chat import sessions, summaries
from chat.models import Session, SummaryItem
from chat.summaries import summariser
from chat.views.forms import SummaryForm
from spaces import jobs, quotes
from spaces.lib.lookup import find
from spaces.lib.pagination import paginate
from spaces.llm import model_settings
from spaces.models import Job, Space, Status
from spaces.models.actor import OWNER
from spaces.views.pages import next_url, page_url, read_decider, space_view


@space_view("GET", "POST")
def listing(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    session = sessions.get_session(space, session_id)
    if request.method == "GET":
        return _show(request, session, None)
    if "cancel" in request.POST:
        jobs.cancel(jobs.get_job(space, request.POST["cancel"]))
    else:
        summariser.start(session, request.POST.get("again", ""))
    return redirect("summaries", space.uuid, session_id)


@space_view("GET")
def at_item(request: HttpRequest, space: Space, item_id: UUID) -> HttpResponse:
    item = find(SummaryItem.objects.filter(summary__space=space), item_id, "record__uuid")
    return _show(request, item.summary.session, item)


def _show(request: HttpRequest, session: Session, wanted: SummaryItem | None) -> HttpResponse:
    rows = session.summaries.prefetch_related(
        "items__record__current", quotes.prefetch_evidence("items__record__citations")
    )
    window = model_settings.get_chosen_window()
    batch = summariser.choose_next_batch(session, window)
    items = SummaryItem.objects.filter(summary__session=session).values_list("pk", flat=True)
    context = {
        "changed": find_current_changes(session.space, list(items)),
        "session": session,
        "page": paginate(
            rows.filter(pk__lte=wanted.summary_id) if wanted else rows, "created_at", request.GET.get("before"), 20
        ),
        "repeatable": set(summariser.list_repeatable_summaries(session)),
        "wanted": wanted,
        "job": jobs.current(session.space).filter(kind=Job.Kind.SUMMARY, thread=session.thread).last(),
        "next_count": len(batch),
        "next_length": sum(map(len, summariser.cut_batch(batch, window))),
        "has_model": bool(model_settings.get_chosen_model()),
    }
    return TemplateResponse(request, "chat/summaries.html", context)


@space_view("GET", "POST")
def edit(request: HttpRequest, space: Space, summary_id: UUID) -> HttpResponseBase:
    summary = summaries.get_summary(space, summary_id)
    form = SummaryForm(summaries.list_items(summary), request.POST or None, initial={"revision": summary.revision})
    back = next_url(request, page_url("summaries", space, summary.session.uuid))
    if request.method == "GET":
        context = {"summary": summary, "session": summary.session, "form": form, "back": back}
        return TemplateResponse(request, "chat/summary_edit.html", context)
    values = form.values()
    bodies = {int(position): body for position, body in values.items() if position != "revision"}
    summaries.edit_and_accept(summary, bodies, values["revision"], actor=OWNER)
    return redirect(next_url(request, back, "confirmed"))


@space_view("POST")
def withdraw(request: HttpRequest, space: Space, summary_id: UUID) -> HttpResponse:
    summary = summaries.get_summary(space, summary_id)
    summaries.set_status(summary, Status.ARCHIVED, **read_decider(request))
    return redirect("summaries", space.uuid, summary.session.uuid)
