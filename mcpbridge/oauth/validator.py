"""Ties a sign-in's tokens to an agent key, which decides all that they may do."""

import json
from typing import Any

from oauth2_provider.models import Grant, RefreshToken, clear_expired
from oauth2_provider.oauth2_validators import OAuth2Validator
from oauthlib.common import Request
from oauthlib.oauth2 import InvalidGrantError

from mcpbridge.transport import keys
from spaces.lib import limits
from spaces.lib.acting import acting_as
from spaces.lib.loopback import is_loopback
from spaces.models import Space
from spaces.people import to_person
from spaces.transactions import write_transaction

# In a grant's claims, which the library carries from the consent page to the exchange of its code.
SPACE = "space"


class Validator(OAuth2Validator):  # type: ignore[misc]
    def validate_redirect_uri(
        self, client_id: str, redirect_uri: str, request: Request, *args: Any, **more: Any
    ) -> bool:
        return _is_private(redirect_uri) and super().validate_redirect_uri(client_id, redirect_uri, request)

    def get_default_redirect_uri(self, client_id: str, request: Request, *args: Any, **more: Any) -> str | None:
        uri: str = super().get_default_redirect_uri(client_id, request)
        return uri if _is_private(uri) else None

    def save_bearer_token(self, token: dict[str, Any], request: Request, *args: Any, **more: Any) -> None:
        """The first tokens of a sign-in make its key. Those that a refresh gives are of the same family."""
        if request.resource and keys.is_own_resource(request.resource):
            request.resource = keys.get_resource()
        if request.grant_type != "authorization_code":
            super().save_bearer_token(token, request)
            return
        clear_expired()
        with acting_as(to_person(request.user)):
            space = _find_granted_space(request)
            with write_transaction(space):
                super().save_bearer_token(token, request)
                name = limits.shorten(" ".join(str(request.client).split()), limits.LABEL)
                keys.create_key(space, name, token_family=_find_refresh_token(token["refresh_token"]).token_family)
                # Here, so that of two exchanges of one code the second leaves nothing behind.
                super().invalidate_authorization_code(request.client_id, request.code, request)

    def invalidate_authorization_code(self, *args: Any, **more: Any) -> None:
        """`save_bearer_token` has done so."""

    def validate_refresh_token(
        self, refresh_token: str, client: Any, request: Request, *args: Any, **more: Any
    ) -> bool:
        if not super().validate_refresh_token(refresh_token, client, request):
            return False
        return keys.list_usable().filter(token_family=request.refresh_token_instance.token_family).exists()

    def revoke_token(self, token: str, token_type_hint: str, request: Request, *args: Any, **more: Any) -> None:
        """A connector that gives its refresh token back has signed out, so its key goes."""
        given_back = _find_refresh_token(token)
        super().revoke_token(token, token_type_hint, request)
        if given_back and given_back.application == request.client:
            for key in keys.list_usable().filter(token_family=given_back.token_family):
                with acting_as(key.person):
                    keys.revoke_key(key.space, key.uuid)


def _is_private(redirect_uri: str) -> bool:
    """Whether a code that is sent there cannot be read on its way."""
    return redirect_uri.startswith("https://") or is_loopback(redirect_uri)


def _find_granted_space(request: Request) -> Space:
    """The member may have been removed or disabled since they consented."""
    grant = Grant.objects.filter(code=request.code, user__is_active=True).first()
    if not (space := grant and Space.objects.filter(uuid=json.loads(grant.claims)[SPACE]).first()):
        raise InvalidGrantError(request=request)
    return space


def _find_refresh_token(token: str) -> Any:
    return RefreshToken.objects.filter(token_checksum=keys.hash_key(token)).first()
