from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from spaces.models import Space
from spaces.pages import space_view
from xingxi.importing.files import InputFile
from xingxi.importing.run import import_files
from xingxi.lib.errors import AppError


@space_view("POST")
def upload(request: HttpRequest, space: Space) -> HttpResponse:
    files = [InputFile(file.name or "", file.size or 0, file.open) for file in request.FILES.getlist("files")]
    if not files:
        raise AppError(_("Choose at least one file."))
    return TemplateResponse(request, "importing/report.html", {"report": import_files(space, files)})
