"""Agent keys."""

import hashlib
import secrets
from uuid import UUID

from django.conf import settings
from django.db.models import Q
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


def _hash_key(key: str) -> str:
    """The form in which a key is stored. A fast hash is enough for 256 random bits."""
    return hashlib.sha256(key.encode()).hexdigest()


@writes
def create_key(space: Space, name: str = "") -> tuple[AgentKey, str]:
    key = f"xingxi_{secrets.token_urlsafe(32)}"
    name = validation.check_line(name, _("The name"), limits.LABEL, required=False)
    made = space.agent_keys.create(name=name, key_hash=_hash_key(key))
    audit.note(space, AuditEntry.Action.KEY_MADE, item=made.uuid, name=name)
    return made, key


@writes
def revoke_key(space: Space, key_id: str | UUID) -> None:
    key = find(space.agent_keys.all(), key_id)
    audit.note(space, AuditEntry.Action.KEY_REVOKED, item=key.uuid, name=key.name)
    key.delete()


def authenticate(headers: auth.Headers) -> AgentKey:
    """The key of a request, which counts towards its rate. The caller goes on `acting_as` its person."""
    is_usable = Q(private_to=None) | Q(private_to__is_active=True)
    keys = AgentKey._base_manager.filter(is_usable, space__is_deleted=False).select_related("space", "private_to")
    if not (key := keys.filter(key_hash=_hash_key(auth.bearer_token(headers))).first()):
        raise UnauthorisedError("Send a valid agent key as `Authorization: Bearer KEY`. Make one in Xingxi.")
    if settings.PUBLIC_URL:
        rates.meter.count(key.key_hash)
    return key


def build_refusal_headers(refusal: AppError) -> dict[str, str]:
    """What tells a client how to get past a refusal."""
    if isinstance(refusal, rates.TooManyRequestsError):
        return {"Retry-After": str(refusal.seconds)}
    return {"WWW-Authenticate": auth.CHALLENGE} if isinstance(refusal, UnauthorisedError) else {}
