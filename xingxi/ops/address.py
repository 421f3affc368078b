"""Where the web server listens."""

import ipaddress
import os
from argparse import ArgumentParser, ArgumentTypeError

from django.conf import settings

from spaces.lib.folder import data_folder

HOST = "127.0.0.1"
DEFAULT_PORT = "4180"


def _parse_port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise ArgumentTypeError(f"the port must be a number from 1 to 65535, not {text!r}")
    return int(text)


def parse_host(text: str) -> str:
    try:
        return str(ipaddress.ip_address(HOST if text == "localhost" else text))
    except ValueError as error:
        raise ArgumentTypeError(f"the host must be an IP address, such as 0.0.0.0, not {text!r}") from error


def add_port_option(parser: ArgumentParser, default: str = DEFAULT_PORT) -> None:
    parser.add_argument("--port", type=_parse_port, default=os.environ.get("PORT") or default, help="in place of PORT")


def remember_port(port: int) -> None:
    (data_folder().path / "port").write_text(str(port))


def read_last_port() -> str:
    file = data_folder().path / "port"
    return file.read_text() if file.exists() else DEFAULT_PORT


def build_sign_in_link(port: int) -> str:
    return settings.PUBLIC_URL or f"http://{HOST}:{port}/?token={data_folder().access_token()}"
