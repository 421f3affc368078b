from uuid import UUID

from django.contrib import messages
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from knowledge import memories, sources, suggestions
from knowledge.compilation import conflicts, model
from knowledge.models import Memory
from knowledge.sources import ledger
from knowledge.sources.ledger import Material
from spaces import jobs
from spaces.lib.errors import AppError
from spaces.lib.lookup import find
from spaces.lib.pagination import paginate
from spaces.llm import model_settings
from spaces.models import Job, Role, Space
from spaces.views.pages import space_view

JOB_KINDS = (Job.Kind.COMPILE, Job.Kind.CONFLICTS)


@space_view("GET", "POST", needs=Role.CONTRIBUTOR)
def start(request: HttpRequest, space: Space) -> HttpResponse:
    """Show the size of the ticked sources' compilation on GET, and start it on POST."""
    ids = (request.POST or request.GET).getlist("source")
    if not (chosen := [sources.get_source(space, source_id) for source_id in dict.fromkeys(ids)]):
        raise AppError(_("Tick the items first."))
    if request.method == "POST":
        model.start_all(space, chosen)
        return redirect("jobs", space.uuid)
    context = {
        "sources": chosen,
        "length": sum(source.length for source in chosen),
        "parts": sum(len(model.estimate_parts(source)) for source in chosen),
        "compiled": ledger.find_compiled(source.pk for source in chosen),
        "model": model_settings.get_chosen_model(),
    }
    return TemplateResponse(request, "knowledge/compile.html", context)


@space_view("GET", "POST", needs=Role.CONTRIBUTOR)
def rest(request: HttpRequest, space: Space, session_id: UUID | None = None) -> HttpResponse:
    """The same for what is left of a conversation, or of the whole space."""
    material = Material(space, thread=find(space.threads.all(), session_id) if session_id else None)
    if request.method == "POST":
        model.queue(space, material)
        return redirect("jobs", space.uuid)
    left = ledger.count_left(material)
    context = {
        "thread": material.thread,
        "left": left,
        "parts": left.parts(model.choose_part_size(model_settings.get_chosen_window())),
        "model": model_settings.get_chosen_model(),
    }
    return TemplateResponse(request, "knowledge/compile_rest.html", context)


@space_view("GET", "POST", needs=Role.CONTRIBUTOR)
def check_conflicts(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = memories.get_memory(space, memory_id)
    if request.method == "POST":
        conflicts.start(memory)
        return redirect("jobs", space.uuid)
    group = conflicts.gather_similar(memory, model_settings.get_chosen_window())
    context = {"memory": memory, "group": group, "model": model_settings.get_chosen_model()}
    return TemplateResponse(request, "knowledge/conflicts.html", context)


@space_view("POST")
def suggest(request: HttpRequest, space: Space) -> HttpResponse:
    if made := len(suggestions.suggest(space)):
        messages.success(
            request, ngettext("%(count)s new suggestion.", "%(count)s new suggestions.", made) % {"count": made}
        )
    elif suggestions.count_waiting(space) >= suggestions.LIMIT:
        messages.info(
            request, _("%(limit)s suggestions wait already. Decide some to get more.") % {"limit": suggestions.LIMIT}
        )
    else:
        messages.info(
            request, _("No new statement was found in your messages. In a note, select what matters yourself.")
        )
        return redirect("jobs", space.uuid)
    return redirect("review", space.uuid)


@space_view("GET")
def listing(request: HttpRequest, space: Space) -> HttpResponse:
    rows = (
        jobs.current(space)
        .filter(kind__in=JOB_KINDS)
        .select_related("record__current", "thread")
        .prefetch_related("calls")
        .defer("record__current__body")
        .annotate(sent=Sum("calls__prompt_tokens"), received=Sum("calls__completion_tokens"))
    )
    page = paginate(rows, "created_at", request.GET.get("before"), 40)
    context = {"page": page, "is_busy": any(job.is_active for job in page), "ledger": ledger.measure_progress(space)}
    return TemplateResponse(request, "knowledge/jobs.html", context)


@space_view("POST")
def cancel(request: HttpRequest, space: Space, job_id: UUID) -> HttpResponse:
    jobs.cancel(jobs.get_job(space, job_id))
    return redirect("jobs", space.uuid)


@space_view("POST")
def retry(request: HttpRequest, space: Space, job_id: UUID) -> HttpResponse:
    """Resume a stopped job.

    The page may be old, and its text compiled since. Then nothing is paid for again.
    """
    job = find(jobs.current(space).filter(kind__in=JOB_KINDS), job_id)
    if job.kind == Job.Kind.CONFLICTS:
        conflicts.start(Memory.objects.of(space).get(record=job.record))
    elif model.queue(space, model.load_material(job)).status == Job.Status.DONE:
        messages.info(request, _("That has been compiled in the meantime."))
    return redirect("jobs", space.uuid)
