from uuid import UUID

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from knowledge.sources import documents
from spaces.lib.errors import AppError, ForbiddenError
from spaces.lib.forms import Form
from spaces.lib.lookup import find
from spaces.lib.pagination import paginate
from spaces.models import Job, Space
from spaces.views.pages import space_view
from xingxi.importing import history, uploads
from xingxi.importing.report import Options

ENCODINGS = {
    "": _("Guess it"),
    "gb18030": _("Simplified Chinese (GB18030)"),
    "big5": _("Traditional Chinese (Big5)"),
    "cp932": _("Japanese (Shift JIS)"),
    "cp949": _("Korean (EUC-KR)"),
    "cp1252": _("Western European (Windows-1252)"),
    "cp1250": _("Central European (Windows-1250)"),
    "cp1251": _("Cyrillic (Windows-1251)"),
}


class OptionsForm(Form):
    mask_credentials = forms.BooleanField(label=_("Mask passwords and keys in chat history"), required=False)
    restore_deleted = forms.BooleanField(label=_("Bring back what I deleted"), required=False)
    encoding = forms.ChoiceField(label=_("Encoding of files that are not UTF-8"), choices=ENCODINGS, required=False)


@space_view("POST")
def upload(request: HttpRequest, space: Space, batch: UUID) -> HttpResponse:
    """Take some of an import's files. The page sends a large folder in several requests."""
    paths = request.POST.getlist("path")
    times = dict(zip(paths, request.POST.getlist("modified"), strict=False))
    uploads.stage(space, batch, zip(paths, request.FILES.getlist("file"), strict=False), times)
    return HttpResponse(status=204)


@space_view("POST")
def start(request: HttpRequest, space: Space, batch: UUID) -> HttpResponse:
    options = Options(dry_run="confirm" not in request.POST, **OptionsForm(request.POST).values())
    return redirect("import_job", space.uuid, uploads.start(space, batch, options).uuid)


@space_view("POST")
def web_page(request: HttpRequest, space: Space) -> HttpResponse:
    """Fetch a page, and open its source. A team server does not, since it can reach what its members cannot."""
    if settings.PUBLIC_URL:
        raise ForbiddenError(_("A team server fetches no pages. Save the page, and drop the file here."))
    from xingxi.importing.inputs import web  # The parsers are slow to import.
    from xingxi.importing.run import Import

    page = web.fetch(request.POST.get("address", ""))
    report = Import(space, Options(restore_deleted=True)).run([page])
    if not (source := documents.find_current_source(space, page.path)) or not (report.sources or report.unchanged):
        raise AppError(report.skipped[0]["reason"])
    return redirect("source", space.uuid, source.record.uuid)


@space_view("GET")
def listing(request: HttpRequest, space: Space) -> HttpResponse:
    page = paginate(history.list_past_imports(space), "created_at", request.GET.get("before"), 20)
    rows = [(job, history.load_report(job)) for job in page]
    return TemplateResponse(request, "xingxi/imports/list.html", {"page": page, "rows": rows})


@space_view("GET", "POST")
def progress(request: HttpRequest, space: Space, job_id: UUID) -> HttpResponse:
    """Show an import's progress or report. POST cancels it."""
    job = find(history.list_imports(space), job_id)
    is_preview = job.options["import"]["dry_run"]
    if request.method == "POST":
        uploads.cancel(job)
        return redirect("workshop", space.uuid) if is_preview else redirect("import_job", space.uuid, job_id)
    batch = job.options.get("batch")
    if is_preview and (successor := uploads.find_import(space, batch)):
        return redirect("import_job", space.uuid, successor.uuid)
    report = history.load_report(job)
    form = OptionsForm(initial=job.options["import"])
    if not (report.guessed or report.skipped or form.initial.get("encoding")):
        del form.fields["encoding"]
    context = {
        "job": job,
        "is_running": history.is_running(job),
        "is_preview": is_preview,
        "has_lapsed": is_preview and job.status == Job.Status.DONE and not uploads.staged(space, batch),
        "report": report,
        "skips": history.group_rows(job, "reason", report.skipped),
        "guesses": history.group_rows(job, "encoding", report.guessed),
        "form": form,
    }
    return TemplateResponse(request, "xingxi/imports/report.html", context)
