"""Signs a browser in, and tells one guesser from another."""

import ipaddress
import secrets

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from spaces import people
from spaces.lib.errors import AppError
from xingxi.accounts import throttle

KNOWN_FOR = 365 * 24 * 3600


class WrongPasswordError(AppError):
    status = 401


def check_password(request: HttpRequest, name: str, password: str) -> User:
    """The answer is the same, and as slow, for an unknown name, a disabled account and a wrong password."""
    with throttle.attempt(throttle.Guesser(name, _get_client_address(request), _read_mark(request, name))):
        named = people.find_user(name)
        user = auth.authenticate(request, username=named.username if named else name, password=password)
        if not isinstance(user, User):
            raise WrongPasswordError(_("The name or the password is wrong."))
    return user


def sign_in(request: HttpRequest, user: User, response: HttpResponse) -> None:
    request.session.flush()  # Django would keep the key, and the expiry, of a session that is this person's already.
    auth.login(request, user)
    request.session.clear_expired()
    response.set_signed_cookie(
        settings.BROWSER_COOKIE_NAME,
        secrets.token_hex(16),
        salt=people.folded(user.username),
        max_age=KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _read_mark(request: HttpRequest, name: str) -> str:
    return request.get_signed_cookie(settings.BROWSER_COOKIE_NAME, "", people.folded(name), KNOWN_FOR) or ""


def _get_client_address(request: HttpRequest) -> str:
    """The client's address, or its IPv6 network. A peer on a private network is taken for the proxy, and believed."""
    peer = request.META.get("REMOTE_ADDR", "")
    try:
        address = ipaddress.ip_address(peer)
        if not address.is_global and (forwarded := request.headers.get("X-Forwarded-For")):
            address = ipaddress.ip_address(forwarded.rpartition(",")[2].strip())  # The rest is the client's own claim.
    except ValueError:
        return str(peer)
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)
