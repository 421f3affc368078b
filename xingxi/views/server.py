"""The Workshop's page about the server that is showing it."""

import threading

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from spaces.lib import launch
from spaces.lib.folder import data_folder
from spaces.models import Space
from spaces.views.pages import for_administrators, refuse_on_a_server, space_view
from xingxi.ops import backups, daily_backups
from xingxi.ops.server.status import read_status

STOP_DELAY_SECONDS = 1  # for the answer to reach the browser


@space_view("GET")
@for_administrators
def show(request: HttpRequest, space: Space) -> HttpResponse:
    context = {
        "status": read_status(),
        "folder": data_folder().path,
        "last_backup": next(iter(backups.list_backups(data_folder())), None),
        "backup_error": daily_backups.read_last_attempt(data_folder()).error,
    }
    return TemplateResponse(request, "xingxi/server.html", context)


@space_view("POST")
@for_administrators
def stop(request: HttpRequest, space: Space) -> HttpResponse:
    refuse_on_a_server()
    threading.Timer(STOP_DELAY_SECONDS, launch.stop_background, [data_folder().path]).start()
    return TemplateResponse(request, "xingxi/server_stopped.html")
