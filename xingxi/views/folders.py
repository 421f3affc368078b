from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from spaces.lib.forms import Form
from spaces.lib.lookup import find
from spaces.models import Space
from spaces.models.actor import OWNER
from spaces.views.pages import refuse_on_a_server, space_view
from xingxi.importing.report import Report
from xingxi.importing.sync import folders


class FolderForm(Form):
    path = forms.CharField(
        label=_("The folder's full path"),
        widget=forms.TextInput({"placeholder": "~/Notes", "spellcheck": "false", "autocapitalize": "off"}),
    )


@space_view("GET", "POST")
def listing(request: HttpRequest, space: Space) -> HttpResponse:
    """List the folders that are kept in step. POST adds one."""
    if request.method == "POST":
        refuse_on_a_server()
        folders.add(space, FolderForm(request.POST).values()["path"], actor=OWNER)
        return redirect("folders", space.uuid)
    synced = list(space.synced_folders.order_by("path"))
    revision = " ".join(folder.updated_at.isoformat() for folder in synced)
    if request.GET.get("seen") == revision:  # The page polls, and a needless swap would disturb its reader.
        return HttpResponse(status=204)
    rows = [(folder, Report(**folder.result)) for folder in synced]
    return TemplateResponse(
        request, "xingxi/imports/folders.html", {"rows": rows, "revision": revision, "form": FolderForm()}
    )


@space_view("POST")
def stop(request: HttpRequest, space: Space, folder_id: UUID) -> HttpResponse:
    folders.stop(find(space.synced_folders.all(), folder_id), actor=OWNER)
    messages.info(request, _("The folder is no longer kept in step. What came from it stays."))
    return redirect("folders", space.uuid)
