"""The gates that every page passes."""

from collections.abc import Callable
from typing import Any

from asgiref.sync import iscoroutinefunction, sync_to_async
from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseForbidden
from django.shortcuts import redirect
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from whitenoise.middleware import WhiteNoiseMiddleware

from spaces.accounts import visitors
from spaces.db.faults import is_storage_fault, storage_error
from spaces.lib import auth
from spaces.lib.acting import Person, acting_as
from spaces.lib.errors import AppError
from spaces.lib.shell import command
from xingxi.views import health
from xingxi.views.errors import error_response, signed_out

Handler = Callable[[HttpRequest], HttpResponse]
COOKIE_AGE = 400 * 24 * 3600  # the most that browsers allow
REFUSAL = "xingxi.refusal"


class SameOriginMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if health.is_asked_for(request):
            return health.health(request)  # Here, since the middleware below knows only the public host.
        if not auth.is_same_origin(request.headers):
            return HttpResponseForbidden(auth.wrong_origin_message(), content_type="text/plain")
        return None


class StaticFilesMiddleware(MiddlewareMixin):
    """WhiteNoise, kept out of the chain. It is synchronous, so every request would park a thread on the event loop."""

    def __init__(self, get_response: Handler) -> None:
        super().__init__(get_response)
        self.process_request = WhiteNoiseMiddleware(lambda _request: None)


class SignInMiddleware(MiddlewareMixin):
    """Acts as the visitor for the whole of a request, and keeps strangers from all but the views that are for them."""

    def __call__(self, request: HttpRequest) -> Any:
        if iscoroutinefunction(self):
            return self.__acall__(request)
        with acting_as(_identify(request)):
            return super().__call__(request)

    async def __acall__(self, request: HttpRequest) -> HttpResponseBase:
        with acting_as(await sync_to_async(_identify)(request)):
            return await super().__acall__(request)

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_args: Any) -> HttpResponse | None:
        if request.path == "/" and "token" in request.GET and not settings.PUBLIC_URL:
            return sign_in(request) if auth.is_owner_token(request.GET["token"]) else signed_out(request)
        if auth.is_owner_token(auth.bearer_token(request.headers)):
            # No browser adds this header by itself, so the request cannot be a forged one.
            request.csrf_processing_done = True  # type: ignore[attr-defined]
        if not (refusal := request.META[REFUSAL]) or _is_for_strangers(view):
            return None
        if isinstance(refusal, visitors.SignedOutError):
            return signed_out(request)
        return error_response(request, str(refusal), refusal.status)

    def process_response(self, _request: HttpRequest, response: HttpResponse) -> HttpResponse:
        add_never_cache_headers(response)  # What is deleted here must not live on in a browser's cache.
        return response


def _identify(request: HttpRequest) -> Person | None:
    """A refusal is kept on the request until its view is known."""
    request.META[REFUSAL] = None
    try:
        return visitors.identify(request.headers, request.COOKIES)
    except AppError as error:
        request.META[REFUSAL] = error
    except DatabaseError as error:
        request.META[REFUSAL] = storage_error(error, is_for_stranger=bool(settings.PUBLIC_URL))
    return None


def _is_for_strangers(view: Callable[..., Any]) -> bool:
    """A view marked `takes_agent_key` does its own check."""
    is_way_in = bool(settings.PUBLIC_URL) and not getattr(view, "login_required", True)
    return is_way_in or getattr(view, "takes_agent_key", False)


def sign_in(_request: HttpRequest) -> HttpResponse:
    response = redirect("home")
    response.set_cookie(settings.OWNER_COOKIE_NAME, auth.cookie_value(), COOKIE_AGE, httponly=True, samesite="Lax")
    return response


class AppErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_storage_fault(error):
            error = storage_error(error, is_for_stranger=bool(settings.PUBLIC_URL) and not visitors.signed_in())
        elif isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
            error = _build_too_large_error()
        return error_response(request, str(error), error.status) if isinstance(error, AppError) else None


def _build_too_large_error() -> AppError:
    if settings.PUBLIC_URL:
        return AppError(_("That is too much for one request. Send it in smaller parts."))
    message = _("That is too much for one request. Use `%(command)s` for it.")
    return AppError(message % {"command": command("import", "PATH")})
