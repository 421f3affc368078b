"""Where the web server listens."""

import errno
import ipaddress
import os
import socket
from argparse import ArgumentParser, ArgumentTypeError

from django.conf import settings

from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.shell import command
from spaces.lib.web_address import HOST, PORTS, read_last_port


def _parse_port(text: str) -> int:
    if not (text.isdecimal() and int(text) in PORTS):
        raise ArgumentTypeError(f"the port must be a number from 1 to 65535, not {text!r}")
    return int(text)


def parse_host(text: str) -> str:
    try:
        return str(ipaddress.ip_address(HOST if text == "localhost" else text))
    except ValueError as error:
        raise ArgumentTypeError(f"the host must be an IP address, such as 0.0.0.0, not {text!r}") from error


def add_port_option(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=_parse_port, default=os.environ.get("PORT") or None, help="in place of PORT")


def check_free(host: str, port: int) -> None:
    try:
        _try_port(host, port)
    except OSError as error:
        if error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            raise AppError(f"{host} is not an address of this machine. Choose another --host.") from error
        raise AppError(
            f"Port {port} is in use or not allowed. If Xingxi is running, use `{command('open')}`; "
            "else choose a --port."
        ) from error


def find_free_port(wanted: int | None) -> int:
    """Return the port that is wanted, or else the last one, so that links keep working. If it is taken, any will do."""
    try:
        return _try_port(HOST, wanted or read_last_port())
    except OSError:
        return _try_port(HOST, 0)


def _try_port(host: str, port: int) -> int:
    with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        return int(listener.getsockname()[1])


def build_sign_in_link(url: str) -> str:
    return settings.PUBLIC_URL or f"{url}/?token={data_folder().access_token()}"
