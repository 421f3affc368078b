from pathlib import Path

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from spaces.accounts import roles
from spaces.db import is_postgres
from spaces.lib.errors import NotFoundError
from spaces.lib.folder import data_folder
from spaces.models import Role, Space
from spaces.views.pages import space_view
from xingxi.ops import backups


@space_view("GET", "POST")
def backup_page(request: HttpRequest, space: Space) -> HttpResponse:
    """An owner's export of the space, and an administrator's backups of the server."""
    if request.method == "GET" and not roles.is_administrator():
        roles.require(space, Role.OWNER)
        return TemplateResponse(request, "xingxi/backups.html")
    roles.require_administrator()
    existing = backups.list_backups(data_folder())
    if request.method == "GET":
        restore_to = Path.home() / f"xingxi-restored-{timezone.localtime():%Y%m%d-%H%M}"
        context = {"backups": existing, "folder": data_folder().backups, "restore_to": restore_to}
        context["is_postgres"] = is_postgres()
        return TemplateResponse(request, "xingxi/backups.html", context)
    if "verify" not in request.POST:
        backups.create(data_folder())
        messages.info(request, _("The backup is made."))
    elif chosen := [backup for backup in existing if backup.path.name == request.POST["verify"]]:
        backups.verify(chosen[0].path)
        messages.info(request, _("The backup is whole."))
    else:
        raise NotFoundError(_("That backup is no longer there."))
    return redirect("backups", space.uuid)
