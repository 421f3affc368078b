"""The links by which people set their passwords. Each works once, and only an account's newest works."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from spaces.lib import acting
from spaces.lib.errors import AppError, NotFoundError
from spaces.models import PasswordLink

# Long enough to send a link, and too short for it to linger on a screen that others see.
SHOWN_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Invitation:
    name: str
    link: str

    @property
    def days(self) -> int:
        return timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT).days


class Tokens(PasswordResetTokenGenerator):
    """Django's tokens, which expire and die with the password, tied to one link as well."""

    def __init__(self, link: PasswordLink, now: datetime) -> None:
        super().__init__()
        self.now = now
        self.key_salt = f"xingxi.accounts.links {link.made_at.timestamp()}"

    def _now(self) -> datetime:
        """Django's is the local time, and a command may run in another zone than the server."""
        return self.now.replace(tzinfo=None)


def issue(user: User) -> str:
    """A new link, in place of any other. The caller holds the transaction."""
    if not settings.PUBLIC_URL:
        raise AppError(_("Accounts are for a team server. Set XINGXI_PUBLIC_URL to the address that members open."))
    made = {"made_at": timezone.now(), "made_by_id": acting.person_id()}
    link, _is_new = PasswordLink.objects.update_or_create(user=user, defaults=made)
    return _build_url(link)


def list_own() -> QuerySet[PasswordLink]:
    """The unused links that the acting person made, expired ones included."""
    return PasswordLink.objects.filter(made_by=acting.PERSON).select_related("user")


def find_just_made(users: QuerySet[User]) -> Invitation | None:
    """The link that the acting person has just made for one of some people, so that a reload does not lose it."""
    recent = list_own().filter(user__in=users, made_at__gt=timezone.now() - SHOWN_FOR)
    link = recent.order_by("made_at", "pk").last()
    return Invitation(link.user.username, _build_url(link)) if link else None


def _build_url(link: PasswordLink) -> str:
    token = Tokens(link, link.made_at).make_token(link.user)
    return settings.PUBLIC_URL + reverse("password_set", args=[link.user_id, token])


def find_link_user(user_id: int, token: str) -> User:
    """The person whom a link is for. Looking does not use it up, since chat programs fetch links to preview them."""
    link = PasswordLink.objects.filter(user__pk=user_id, user__is_active=True).select_related("user").first()
    if not (link and Tokens(link, timezone.now()).check_token(link.user, token)):
        raise NotFoundError(_("This link has been used, or has expired. Ask whoever sent it for a new one."))
    return link.user


def revoke(user: User) -> None:
    PasswordLink.objects.filter(user=user).delete()
