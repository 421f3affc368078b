from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from spaces import jobs
from spaces.models import Job, Space
from spaces.pages import space_view
from xingxi.importing import uploads
from xingxi.importing.report import Options, Report
from xingxi.lib.forms import Form
from xingxi.lib.lookup import find


class OptionsForm(Form):
    mask_credentials = forms.BooleanField(label=_("Mask passwords and keys in chat history"), required=False)
    restore_deleted = forms.BooleanField(label=_("Bring back what I deleted"), required=False)


@space_view("POST")
def upload(request: HttpRequest, space: Space, batch: UUID) -> HttpResponse:
    """The page sends a large folder in several requests."""
    uploads.stage(space, batch, zip(request.POST.getlist("path"), request.FILES.getlist("file"), strict=False))
    return HttpResponse(status=204)


@space_view("POST")
def start(request: HttpRequest, space: Space, batch: UUID) -> HttpResponse:
    options = Options(dry_run="confirm" not in request.POST, **OptionsForm(request.POST).values())
    return redirect("import_job", space.uuid, uploads.start(space, batch, options).uuid)


@space_view("GET", "POST")
def progress(request: HttpRequest, space: Space, job_id: UUID) -> HttpResponse:
    """POST cancels."""
    job = find(jobs.current(space).filter(kind=Job.Kind.IMPORT), job_id)
    if request.method == "POST":
        jobs.cancel(job)
        uploads.discard(space, job.options["batch"])
        return redirect("workshop", space.uuid)
    context = {
        "job": job,
        "is_preview": job.options["import"]["dry_run"],
        "report": Report(**job.result.get("report", {})),
        "form": OptionsForm(initial=job.options["import"]),
    }
    return TemplateResponse(request, "importing/report.html", context)
