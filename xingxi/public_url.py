"""The address that a team's members open, and the settings that follow from it."""

import hashlib
import ipaddress
import re
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from spaces.lib.loopback import is_loopback

DEFAULT_PORTS = {"http": 80, "https": 443}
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
    }
