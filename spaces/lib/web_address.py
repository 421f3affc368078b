"""Where the pages are served. The port is remembered, so that links keep working."""

from contextlib import suppress

from django.conf import settings

from spaces.lib.folder import data_folder

HOST = "127.0.0.1"
DEFAULT_PORT = 4180
PORTS = range(1, 65_536)


def remember_port(port: int) -> None:
    (data_folder().path / "port").write_text(str(port))


def read_last_port() -> int:
    with suppress(OSError, ValueError):
        if (port := int((data_folder().path / "port").read_text())) in PORTS:
            return port
    return DEFAULT_PORT


def get_url(port: int | None = None) -> str:
    return settings.PUBLIC_URL or f"http://{HOST}:{port or read_last_port()}"
