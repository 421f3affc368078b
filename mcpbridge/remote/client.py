"""Requests to a team server. They use the standard library, since importing httpx would slow every hook."""

import json
import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib import request
from uuid import UUID

from mcpbridge.remote.access import Access
from spaces.lib.errors import AppError
from spaces.lib.limits import shorten
from spaces.lib.loopback import is_loopback

CHECK_SECONDS = 10


class UnreachableError(AppError):
    """No answer came, so the request may or may not have been carried out."""


class UntrustedError(UnreachableError):
    """No known certificate vouches for the server, so nothing was sent."""


class RefusedError(AppError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class KeyRefusedError(RefusedError):
    """Xingxi itself refused the key, and not a proxy in front of it."""


@dataclass(frozen=True)
class Membership:
    """What a key opens."""

    space_id: UUID
    space_name: str
    user: str


class Client:
    def __init__(self, access: Access) -> None:
        self.access = access
        # With no handler for redirects, the key goes nowhere else.
        self.opener = request.OpenerDirector()
        self.opener.add_handler(
            request.HTTPSHandler(context=_build_ssl_context(access))
            if access.url.startswith("https:")
            else request.HTTPHandler()
        )
        if not is_loopback(access.url):
            self.opener.add_handler(request.ProxyHandler())

    def call(self, path: str, body: Any, seconds: float, headers: Mapping[str, str] | None = None) -> dict[str, Any]:
        """POST some JSON, or GET if there is none, and return the object that is answered."""
        url = self.access.url
        standard = {
            "Authorization": f"Bearer {self.access.key}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "User-Agent": "xingxi",
        }
        data = None if body is None else json.dumps(body).encode()
        asked = request.Request(url + path, data, {**standard, **(headers or {})})
        try:
            with self.opener.open(asked, timeout=seconds) as response:
                status = response.status
                answer = _parse_object(response.read())
        except (OSError, HTTPException, UnicodeError) as error:
            raise build_unreachable_error(url, getattr(error, "reason", error)) from error
        if status == 200 and answer:
            return answer
        refusal = KeyRefusedError if status == answer.get("code") == 401 else RefusedError
        raise refusal(_describe_refusal(url, status, answer), status)

    def membership(self, seconds: float = CHECK_SECONDS) -> Membership:
        match self.call("/hooks", None, seconds):
            case {"data": {"spaceId": str(space_id), "spaceName": str(space_name), "user": str(user)}}:
                with suppress(ValueError):
                    return Membership(UUID(space_id), space_name, user)
        raise RefusedError(_describe_refusal(self.access.url, 200, {}), 200)


def _build_ssl_context(access: Access) -> ssl.SSLContext:
    """The system's certificates, and those that `connect` was given."""
    import truststore  # Python's own context cannot read the stores of macOS and Windows whole.

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if access.ca_file or access.ca_folder:
        with suppress(OSError):  # The file may have gone since, and the system's may be enough.
            context.load_verify_locations(access.ca_file, access.ca_folder)
    return context


def _parse_object(content: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return answer if isinstance(answer, dict) else {}


def build_unreachable_error(url: str, reason: object) -> UnreachableError:
    if isinstance(reason, ssl.SSLCertVerificationError):
        return UntrustedError(
            f"The certificate of {url} is not trusted: {getattr(reason, 'verify_message', reason)}. "
            "For a private CA, add it to the system's store, or set SSL_CERT_FILE when you connect."
        )
    return UnreachableError(f"{url} cannot be reached: {getattr(reason, 'strerror', None) or reason}.")


def _describe_refusal(url: str, status: int, answer: dict[str, Any]) -> str:
    if answer.get("code") != status:
        return f"{url} did not answer as Xingxi does (HTTP {status}). Check the address, and that the server runs."
    if status == 401:
        return f"{url} refused the key. Make a new one on its page, Connect an agent, and connect again."
    return f"{url} answered: {shorten(str(answer.get('message')), 300)}"
