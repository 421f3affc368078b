"""The address that a team's members open, and the settings that follow from it."""

import hashlib
import ipaddress
import os
import re
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from spaces.lib.loopback import is_loopback

DEFAULT_PORTS = {"http": 80, "https": 443}
CONNECTOR_HOSTS = "claude.ai,chatgpt.com"
BEST_PRACTICES = (
    *("IMPLICIT_GRANT", "PASSWORD_GRANT", "PKCE_METHOD", "PKCE_REQUIRED"),
    *("ACCESS_TOKEN_TRANSPORT", "AUTHZ_RESPONSE_ISS", "TOKEN_STORAGE", "REFRESH_TOKEN"),
)
HOST_NAME = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")


def parse(text: str) -> str:
    """The address as a browser spells it in an Origin header, or "" if none is given."""
    if not (text := text.strip()):
        return ""
    try:
        parts = urlsplit(text)
        host = _normalise_host(parts.hostname or "")
        port = parts.port
        if parts.scheme not in DEFAULT_PORTS or "@" in parts.netloc or port == 0:
            raise ValueError(text)
    except ValueError as error:
        raise ImproperlyConfigured("XINGXI_PUBLIC_URL must be a URL such as https://memory.example.org.") from error
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise ImproperlyConfigured("XINGXI_PUBLIC_URL cannot have a path. Give Xingxi its own host name or port.")
    if parts.scheme == "http" and not is_loopback(text):
        raise ImproperlyConfigured("XINGXI_PUBLIC_URL must begin with https://, since passwords cross the network.")
    return f"{parts.scheme}://{host}" + ("" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}")


def _normalise_host(host: str) -> str:
    if ":" in host:
        return f"[{ipaddress.IPv6Address(host)}]"
    if not HOST_NAME.fullmatch(name := host.encode("idna").decode()):
        raise ValueError(host)
    return name


def build_settings(url: str, policy: dict[str, Any]) -> dict[str, Any]:
    """What a team server sets differently. `policy` is the content security policy to build on."""
    parts = urlsplit(url)
    is_secure = parts.scheme == "https"
    # Named after the address, so alike on every machine. The prefix keeps a sibling domain from planting one.
    cookie = f"{'__Host-' if is_secure else ''}xingxi_{hashlib.sha256(url.encode()).hexdigest()[:8]}"
    # Not every browser takes 'self' to cover a socket.
    sockets = {"connect-src": ["'self'", f"wss://{parts.netloc}"]} if is_secure else {}
    return {
        "PUBLIC_URL": url,
        "ALLOWED_HOSTS": [_normalise_host(parts.hostname or "")],
        "CSRF_TRUSTED_ORIGINS": [url],  # Behind the proxy, a request looks like plain HTTP.
        "CSRF_COOKIE_NAME": f"{cookie}_csrf",
        "SESSION_COOKIE_NAME": f"{cookie}_session",
        "BROWSER_COOKIE_NAME": f"{cookie}_browser",
        "CSRF_COOKIE_SECURE": is_secure,
        "SESSION_COOKIE_SECURE": is_secure,
        "LANGUAGE_COOKIE_SECURE": is_secure,
        "CONTENT_SECURITY_POLICY": {"DIRECTIVES": policy["DIRECTIVES"] | sockets},
        "OAUTH2_PROVIDER": _build_oauth_settings(url),
    }


def _build_oauth_settings(url: str) -> dict[str, Any]:
    """OAuth 2.1 as MCP's connectors need it. Most of the library's defaults are laxer, or leave a part out."""
    hosts = os.environ.get("XINGXI_CONNECTOR_HOSTS", CONNECTOR_HOSTS)
    return {
        "OAUTH2_SERVER_CLASS": "oauthlib.oauth2.WebApplicationServer",  # It has only the code flow, and refresh.
        "OAUTH2_VALIDATOR_CLASS": "mcpbridge.oauth.validator.Validator",
        "OAUTH2_GRANT_TYPES_SUPPORTED": ["authorization_code", "refresh_token"],
        "OAUTH2_RESPONSE_TYPES_SUPPORTED": ["code"],
        "OAUTH2_TOKEN_ENDPOINT_AUTH_METHODS_SUPPORTED": ["none", "client_secret_post", "client_secret_basic"],
        # Behind the proxy, a request does not show the address that was asked for.
        "OIDC_ISS_ENDPOINT": url,
        "OAUTH2_PROTECTED_RESOURCE_IDENTIFIER": f"{url}/mcp",
        "OAUTH2_PROTECTED_RESOURCE_AUTHORIZATION_SERVERS": [url],
        "OAUTH2_PROTECTED_RESOURCE_NAME": "Xingxi",
        "SCOPES": {"memory": "Recall and propose in one space"},
        "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
        "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * 24 * 3600,
        "REFRESH_TOKEN_REUSE_PROTECTION": True,
        "ALLOW_LOCALHOST_LOOPBACK": True,  # A program on a laptop listens on whichever port is free.
        "DCR_ENABLED": True,
        "DCR_REGISTRATION_PERMISSION_CLASSES": ["mcpbridge.oauth.registration.WithinBounds"],
        "CIMD_ENABLED": True,
        "CIMD_REGISTRATION_PERMISSION_CLASSES": ["oauth2_provider.cimd.HostAllowlistCIMDPermission"],
        "CIMD_ALLOWED_HOSTS": hosts.lower().replace(",", " ").split(),
        **{f"COMPLIANT_BCP_RFC9700_{name}": True for name in BEST_PRACTICES},
    }
