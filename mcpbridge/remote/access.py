"""A connection's key file: the server, the key, and the certificates that vouch for the server."""

import json
import os
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from spaces.lib.errors import AppError
from spaces.lib.loopback import is_loopback
from spaces.lib.new_file import write_private

KEY_FILE = "key.json"


def locate_state_folder() -> Path:
    """It has a folder for each connection. It is state and not configuration, which people keep in repositories."""
    import platformdirs  # A hook that `connect` wrote names its key file, and does without.

    return platformdirs.user_state_path("xingxi-remote", appauthor=False)


@dataclass(frozen=True)
class Access:
    url: str
    key: str = field(repr=False)
    host: str
    # SSL_CERT_FILE and SSL_CERT_DIR as `connect` had them, since a host passes on few variables.
    ca_file: str | None = None
    ca_folder: str | None = None
    # The server has refused the key, so hooks record nothing until `connect` writes this file again.
    is_refused: bool = False

    def content(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()


def build_access(url: str, key: str, host: str, earlier: Access | None = None) -> Access:
    """What is not given now stays as it was in the earlier access to that server."""
    if earlier and earlier.url != url:
        earlier = None
    if not (key := key.strip() or (earlier.key if earlier else "")):
        raise AppError("Give an agent key, with --key KEY, on stdin with --key -, or in XINGXI_KEY.")
    if not re.fullmatch(r"[\w-]+", key, re.ASCII):
        raise AppError("That is not an agent key. Copy it again from the server's page, Connect an agent.")
    ca_file = _read_path_variable("SSL_CERT_FILE") or (earlier.ca_file if earlier else None)
    return Access(
        url, key, host, ca_file, _read_path_variable("SSL_CERT_DIR") or (earlier.ca_folder if earlier else None)
    )


def _read_path_variable(variable: str) -> str | None:
    return str(Path(path).absolute()) if (path := os.environ.get(variable)) else None


def read(file: Path) -> Access:
    try:
        return Access(**json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise AppError(f"The key file {file} is missing or damaged. Connect again, with a key.") from error


def read_matching(url: str, file: Path) -> Access:
    """A key is sent only to the server that it was given for."""
    if (access := read(file)).url != check_url(url):
        raise AppError(f"The key in {file} is for {access.url}. Connect again.")
    return access


def record_refusal(file: Path, refused: Access) -> None:
    if read(file) == refused:  # `connect` may have saved another key meanwhile.
        write_private(file, replace(refused, is_refused=True).content().decode())


def find_key_file(url: str, host: str = "") -> Path:
    """The key file for a command that names none: that of the one connection to the server, or of the host's one."""
    url = check_url(url)
    known = {file: access for file in locate_state_folder().glob(f"*/{KEY_FILE}") if (access := read(file)).url == url}
    fitting = {file: access for file, access in known.items() if access.host == host} or known
    if not fitting:
        raise AppError(f"No agent on this computer is connected to {url}. Connect one first.")
    if len({access.key for access in fitting.values()}) > 1:
        raise AppError(f"Several keys are kept for {url}. Choose one in {locate_state_folder()}, with --key-file.")
    return min(fitting)


def check_url(given: str) -> str:
    """The server's address in one spelling. A refusal does not repeat it, since it may hold a password."""
    url = given.strip().rstrip("/").removesuffix("/mcp").lower()
    try:
        is_plain = re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?", url) and urlsplit(url).port != 0
    except ValueError:
        is_plain = False
    if not is_plain:
        raise AppError("Give the server's address with no path, such as https://memory.example.org.")
    if url.startswith("http:") and not is_loopback(url):
        raise AppError("Use https. Plain http would show the key to the network, so it is only for this computer.")
    return url
