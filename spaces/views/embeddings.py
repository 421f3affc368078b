from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from spaces.models import Space
from spaces.search.embeddings import background, indexer, state
from spaces.views.forms import EmbeddingsForm
from spaces.views.pages import for_administrators, refuse_on_a_server, space_view


@space_view("GET", "POST")
@for_administrators
def settings(request: HttpRequest, space: Space) -> HttpResponse:
    if request.method == "GET":
        download = background.latest
        is_downloading = bool(download and download.is_alive())  # Read first, or its result could be missed.
        context = {
            "download": download,
            "is_downloading": is_downloading,
            "status": state.get_status(),
            "default_model": state.DEFAULT_MODEL,
            "form": EmbeddingsForm(initial={"model": download.model} if download else None),
        }
        return TemplateResponse(request, "spaces/embeddings.html", context)
    if "disable" in request.POST:
        indexer.disable()
    else:
        if request.POST.get("folder"):
            refuse_on_a_server()
        background.enable(**EmbeddingsForm(request.POST).values())
    return redirect("semantic_settings", space.uuid)
