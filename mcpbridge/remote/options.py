"""The options by which `mcp` and `hook` are pointed at a team server."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from mcpbridge.remote import access
from spaces.lib.errors import AppError


def add_server_options(parser: ArgumentParser) -> None:
    parser.add_argument("--url", help="use this team server, in place of --space and the data folder")
    parser.add_argument(
        "--key-file", type=Path, metavar="FILE", help="with --url, the key that `connect` saved; optional with only one"
    )


def is_remote(options: dict[str, Any]) -> bool:
    if options["url"] is None:
        if options.get("key") is not None or options.get("key_file"):
            raise AppError("A key is for a team server. Give its address too, with --url.")
        return False
    if options["space"] or options["user"]:
        raise AppError("With --url, the key decides the space and the person. Leave out --space and --user.")
    return True


def get_key_file(options: dict[str, Any]) -> Path:
    given: Path | None = options["key_file"]
    return given.absolute() if given else access.find_key_file(options["url"], options.get("host", ""))
