"""Who may talk to the server. Pages, the WebSocket and /mcp all ask here."""

import hashlib
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http.request import split_domain_port
from django.utils.crypto import constant_time_compare

from spaces.lib.folder import data_folder

Headers = Mapping[str, str]
# For a 401. Without it, clients do not say that a key is wanted.
CHALLENGE = 'Bearer realm="Xingxi"'


def is_same_origin(headers: Headers) -> bool:
    """Whether a request has a known Host, against DNS rebinding, and was not made by another site or port."""
    host = headers.get("host", "")
    if split_domain_port(host)[0] not in settings.ALLOWED_HOSTS:
        return False
    origin = settings.PUBLIC_URL or f"http://{host}"
    if headers.get("origin", origin) != origin:
        return False
    # Images and scripts carry no Origin. Following a link from elsewhere is fine.
    return headers.get("sec-fetch-site", "none") in ("none", "same-origin") or (
        headers.get("sec-fetch-dest") == "document"
    )


def wrong_origin_message() -> str:
    return f"Xingxi answers only at {settings.PUBLIC_URL or '127.0.0.1'}, and to no other origin."


def bearer_token(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def is_owner_token(token: str) -> bool:
    """On a team server, neither the token nor its cookie opens anything."""
    return not settings.PUBLIC_URL and constant_time_compare(token, data_folder().access_token())


def cookie_value() -> str:
    """The owner's cookie. It is a hash of the token, since browsers send cookies to every port of a host."""
    return hashlib.sha256(f"cookie:{data_folder().access_token()}".encode()).hexdigest()


def has_owner_cookie(cookies: Mapping[str, str]) -> bool:
    return not settings.PUBLIC_URL and constant_time_compare(
        cookies.get(settings.OWNER_COOKIE_NAME, ""), cookie_value()
    )


def read_headers(scope: Mapping[str, Any]) -> Headers:
    """The headers of an ASGI connection, which Django's middleware does not see."""
    return {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in scope["headers"]}
