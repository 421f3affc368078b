from contextlib import suppress
from pathlib import Path

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from knowledge.memories.scope import find_latest_repository
from knowledge.memories.standing import list_known_repositories
from spaces.lib import limits, repositories, validation
from spaces.lib.errors import AppError
from spaces.lib.forms import Form
from spaces.models import Space
from spaces.views.pages import page_url, refuse_on_a_server, space_view
from xingxi.importing.inputs.files import InputFile
from xingxi.rules import exporting, importing
from xingxi.rules.finding import RulesFile

PATH = {"spellcheck": "false", "autocapitalize": "off"}


class FolderForm(Form):
    folder = forms.CharField(label=_("The clone's full path"), widget=forms.TextInput(PATH | {"placeholder": "~/shop"}))


class FileForm(Form):
    path = forms.CharField(
        label=_("The file's full path"), widget=forms.TextInput(PATH | {"placeholder": "~/shop/AGENTS.md"})
    )


@space_view("GET")
def page(request: HttpRequest, space: Space) -> HttpResponse:
    latest = find_latest_repository(space)
    typed = request.GET.get("repository", latest)
    rules = exporting.list_rules(space, _identify(typed))
    context = {
        "folder_form": FolderForm(),
        "file_form": FileForm(),
        "repository": typed,
        "repositories": list_known_repositories(space),
        "text": exporting.format_rules(rules) if rules else "",
    }
    return TemplateResponse(request, "xingxi/rules.html", context)


@space_view("POST")
def import_rules(request: HttpRequest, space: Space) -> HttpResponse:
    """Import a clone on this computer, or files that are uploaded."""
    if uploads := request.FILES.getlist("files"):
        repository = _identify(request.POST.get("repository", ""))
        outcome = importing.import_files(space, [_read_upload(each, repository) for each in uploads], repository)
    else:
        refuse_on_a_server()
        outcome = importing.import_folder(space, _check_full_path(FolderForm(request.POST).values()["folder"]))
    if not (outcome.files or outcome.skipped):
        raise AppError(_("There is no CLAUDE.md, AGENTS.md, GEMINI.md or other rules file there."))
    counts = {"new": len(outcome.proposed), "known": outcome.known}
    messages.info(request, _("New rules: %(new)s. Known already: %(known)s.") % counts)
    for place, reason in outcome.skipped:
        messages.warning(request, f"{place}: {reason}")
    return redirect("review" if outcome.proposed or outcome.flagged else "rules", space.uuid)


@space_view("POST")
def export_rules(request: HttpRequest, space: Space) -> HttpResponse:
    refuse_on_a_server()
    typed = request.POST.get("repository", "")
    path = _check_full_path(FileForm(request.POST).values()["path"])
    count, removed = exporting.write_block(space, _identify(typed), path)
    messages.info(request, _("Rules in the block of %(file)s: %(count)s.") % {"file": path, "count": count})
    if removed:
        messages.warning(request, _("No longer in it: %(lines)s") % {"lines": " ".join(removed)})
    return redirect(page_url("rules", space, repository=typed))


def _identify(typed: str) -> str:
    return repositories.identify(validation.check_line(typed, _("Repository"), limits.REFERENCE, required=False))


def _check_full_path(typed: str) -> Path:
    """The server's working folder means nothing to the person."""
    with suppress(RuntimeError):  # It names an unknown user's home folder.
        if (path := Path(typed).expanduser()).is_absolute():
            return path
    raise AppError(_("Give the full path."))


def _read_upload(upload: UploadedFile, repository: str) -> RulesFile:
    name = limits.make_storable(upload.name or "")
    return RulesFile(InputFile(f"{repository}/{name}", upload.size or 0, upload.open), name)
