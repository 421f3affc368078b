"""The route that a proxy asks whether this process can serve."""

import ipaddress

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from spaces.lib import auth
from spaces.models import Preference


def is_asked_for(request: HttpRequest) -> bool:
    """A proxy asks each process by its bare address, which no other site can rebind, so that will do as the Host."""
    if not (settings.PUBLIC_URL and request.path.rstrip("/") == "/health"):
        return False
    is_direct = _is_bare_address(request.headers.get("host", "")) and "origin" not in request.headers
    return is_direct or auth.is_same_origin(request.headers)


def _is_bare_address(host: str) -> bool:
    name, _port = split_domain_port(host)
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return name == "localhost"
    return True


@never_cache
@require_safe
def health(_request: HttpRequest) -> HttpResponse:
    try:
        Preference.objects.exists()
    except Error:
        return HttpResponse("unavailable\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
