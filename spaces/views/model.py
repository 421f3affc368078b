"""The model settings."""

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from spaces.lib.pagination import paginate
from spaces.llm import model_settings
from spaces.llm.client import list_models
from spaces.llm.endpoint import DEEPSEEK_MODELS
from spaces.models import Space
from spaces.views.forms import ModelSettingsForm
from spaces.views.pages import for_administrators, space_view


@space_view("GET", "POST")
@for_administrators
def settings(request: HttpRequest, space: Space) -> HttpResponse:
    if request.method == "POST":
        had_local_key = _has_local_key()
        model_settings.save(**ModelSettingsForm(request.POST).values())
        if had_local_key and not _has_local_key():
            messages.warning(request, _("The address has changed, so the key for the old one was deleted."))
        messages.info(request, _try_connection() if "test" in request.POST else _("Saved."))
        return redirect("model_settings", space.uuid)
    model = model_settings.get_chosen_model()
    calls = space.model_calls.select_related("job")
    context = {
        "saved": model_settings.read_settings(),
        "has_key": bool(model_settings.read_key()),
        "has_local_key": _has_local_key(),
        "override": model_settings.is_overridden() and model,
        "is_cloud": model and model_settings.is_cloud(model),
        "context_size": model_settings.is_ready() and model_settings.require_job_options().get("context"),
        "deepseek_models": DEEPSEEK_MODELS,
        "totals": calls.aggregate(calls=Count("pk"), sent=Sum("prompt_tokens"), received=Sum("completion_tokens")),
        "page": paginate(calls, "at", request.GET.get("before"), 20),
    }
    return TemplateResponse(request, "spaces/model.html", context)


def _has_local_key() -> bool:
    return bool(model_settings.read_local_key(model_settings.read_settings()["local_url"]))


def _try_connection() -> str:
    endpoint = model_settings.get_endpoint(model_settings.require_job_options())
    offered = [model.id for model in list_models(endpoint)]
    if endpoint.model in offered:
        return _("Connected. The model is available.")
    return _("Connected, but that model is not listed. The server offers: %(models)s") % {
        "models": ", ".join(offered)[:300]
    }


@space_view("POST")
@for_administrators
def clear_key(request: HttpRequest, space: Space) -> HttpResponse:
    if request.POST.get("provider") == "local":
        model_settings.clear_local_key()
        messages.warning(request, _("The key is deleted here. It is not revoked: do that in the model's server."))
    else:
        model_settings.clear_key()
        messages.warning(request, _("The key is deleted here. It is not revoked: do that in your DeepSeek account."))
    return redirect("model_settings", space.uuid)
