"""Who is at a page or a socket."""

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest

from spaces import people
from spaces.lib import acting, auth
from spaces.lib.acting import Person
from spaces.lib.errors import AppError


class SignedOutError(AppError):
    status = 401


def identify(headers: auth.Headers, cookies: dict[str, str]) -> Person | None:
    """The person who is signed in or, without accounts, whoever the owner's token stands for. It is read afresh."""
    if not settings.PUBLIC_URL:
        if auth.has_owner_cookie(cookies) or auth.is_owner_token(auth.bearer_token(headers)):
            return people.for_command()
    elif user := _load_session_user(cookies.get(settings.SESSION_COOKIE_NAME)):
        return people.to_person(user)
    raise SignedOutError


def signed_in() -> Person | None:
    """The acting person, if this is a team server. Elsewhere no page speaks of accounts, even if the data has some."""
    return acting.person() if settings.PUBLIC_URL else None


def _load_session_user(key: str | None) -> User | None:
    """Django's own check: the session is live, the account is active, and the password has not changed since."""
    request = HttpRequest()
    request.session = SessionStore(key)
    return user if isinstance(user := get_user(request), User) else None
