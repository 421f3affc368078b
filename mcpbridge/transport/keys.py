"""Agent keys. A connector never sees its own, and shows an OAuth token in its place."""

import hashlib
import secrets
from uuid import UUID

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mcpbridge.models import AgentKey
from mcpbridge.transport import rates
from spaces.accounts import audit
from spaces.lib import auth, limits, validation
from spaces.lib.errors import AppError
from spaces.lib.lookup import find
from spaces.models import AuditEntry, Space
from spaces.transactions import writes


class UnauthorisedError(AppError):
    status = 401


def hash_key(key: str) -> str:
    """The form in which a key is stored. A fast hash is enough for 256 random bits."""
    return hashlib.sha256(key.encode()).hexdigest()


@writes
def create_key(space: Space, name: str = "", *, token_family: UUID | None = None) -> tuple[AgentKey, str]:
    key = f"xingxi_{secrets.token_urlsafe(32)}"
    name = validation.check_line(name, _("The name"), limits.LABEL, required=False)
    made = space.agent_keys.create(name=name, key_hash=hash_key(key), token_family=token_family)
    audit.note(space, AuditEntry.Action.KEY_MADE, item=made.uuid, name=name)
    return made, key


@writes
def revoke_key(space: Space, key_id: str | UUID) -> None:
    key = find(space.agent_keys.all(), key_id)
    audit.note(space, AuditEntry.Action.KEY_REVOKED, item=key.uuid, name=key.name)
    key.delete()


def list_usable() -> QuerySet[AgentKey]:
    """Everyone's keys that still open their space."""
    is_usable = Q(private_to=None) | Q(private_to__is_active=True)
    return AgentKey._base_manager.filter(is_usable, space__is_deleted=False).select_related("space", "private_to")


def authenticate(headers: auth.Headers, *, takes_tokens: bool = False) -> AgentKey:
    """The key of a request, which counts towards its rate. The caller goes on `acting_as` its person."""
    digest = hash_key(auth.bearer_token(headers))
    key = list_usable().filter(key_hash=digest).first()
    if not key and takes_tokens and settings.PUBLIC_URL:
        key = _find_by_token(digest)
    if not key:
        raise UnauthorisedError(
            "Send a valid agent key as `Authorization: Bearer KEY`. Make one in Xingxi, or sign in again."
        )
    if settings.PUBLIC_URL:
        rates.meter.count(key.key_hash)
    return key


def get_resource() -> str:
    """The address to which OAuth tokens are bound."""
    return f"{settings.PUBLIC_URL}/mcp"


def is_own_resource(uri: str) -> bool:
    return uri.rstrip("/") in (settings.PUBLIC_URL, get_resource())


def _find_by_token(digest: str) -> AgentKey | None:
    """The library would take a token that names no resource to be good for any."""
    from oauth2_provider.models import AccessToken  # Only a team server has this app.

    tokens = AccessToken.objects.filter(token_checksum=digest, expires__gt=timezone.now())
    for resources, family in tokens.values_list("resource", "refresh_token__token_family"):
        if family and get_resource() in resources:
            return list_usable().filter(token_family=family).first()
    return None


def build_refusal_headers(refusal: AppError) -> dict[str, str]:
    """What tells a client how to get past a refusal."""
    if isinstance(refusal, rates.TooManyRequestsError):
        return {"Retry-After": str(refusal.seconds)}
    metadata = f"{settings.PUBLIC_URL}/.well-known/oauth-protected-resource/mcp"
    discovery = f', resource_metadata="{metadata}"' if settings.PUBLIC_URL else ""
    return {"WWW-Authenticate": auth.CHALLENGE + discovery} if isinstance(refusal, UnauthorisedError) else {}
