"""Fetches a web page that the owner names. Nothing that an agent, a key or a team's member can reach calls this."""

import io
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx
import truststore
from django.utils.translation import gettext as _

from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.lib.loopback import is_loopback
from xingxi.importing.inputs.files import WEB_PAGE, InputFile, RefusedError, decode_declared

SUFFIXES = {
    "text/html": WEB_PAGE,
    "application/xhtml+xml": WEB_PAGE,
    "text/plain": ".txt",
    "text/markdown": ".md",
    "application/pdf": ".pdf",
}
# Packed content could unpack to any size before it is counted.
HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Xingxi)", "Accept-Encoding": "identity"}


def fetch(address: str) -> InputFile:
    """Return a page as a file, whose path is its address without a password or a fragment."""
    try:
        url = httpx.URL(address.strip())
        if url.scheme not in ("http", "https") or not url.host:
            raise AppError(_("Give the whole address of a page, beginning with https:// or http://."))
        response, data = _download(url)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise AppError(_("The page could not be fetched (%(error)s).") % {"error": type(error).__name__}) from error
    kind = response.headers.get("Content-Type", "text/html").partition(";")[0].strip().lower()
    if kind not in SUFFIXES:
        raise AppError(_("That address gives no page, but a file. Download it, and import that."))
    if kind != "application/pdf" and response.charset_encoding:
        data = decode_declared(data, response.charset_encoding).encode("utf-8-sig")
    modified = None
    with suppress(KeyError, ValueError):
        modified = parsedate_to_datetime(response.headers["Last-Modified"]).astimezone()
    path = str(url.copy_with(userinfo=b"", fragment=None))
    return InputFile(path, len(data), lambda: io.BytesIO(data), modified=modified, stated_suffix=SUFFIXES[kind])


def _download(url: httpx.URL) -> tuple[httpx.Response, bytes]:
    deadline = time.monotonic() + limits.PAGE_SECONDS
    verify = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with httpx.Client(headers=HEADERS, verify=verify, trust_env=not is_loopback(str(url))) as client:
        for _redirect in range(limits.PAGE_REDIRECTS + 1):
            with client.stream("GET", url, timeout=_measure_time_left(deadline)) as response:
                if not response.next_request:
                    return response, _read_body(response, deadline)
                if is_loopback(str(response.next_request.url)) and not is_loopback(str(url)):
                    raise AppError(_("The page redirects to this computer, and that is not followed."))
                url = response.next_request.url
    raise RefusedError(_("The page redirects more than the limit of 5 times."))


def _read_body(response: httpx.Response, deadline: float) -> bytes:
    if not response.is_success:
        raise AppError(_("The site answered with the status %(status)s.") % {"status": response.status_code})
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        _measure_time_left(deadline)
        if len(data) > limits.PAGE_BYTES:
            raise RefusedError(_("The page is over the limit of 20 MB."))
    return bytes(data)


def _measure_time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise RefusedError(_("The page took longer than the limit of 30 seconds."))
    return left
