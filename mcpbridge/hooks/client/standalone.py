"""Answers an event in the hook's own process: for a team server, or when no local server has answered."""

import gc
import os
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mcpbridge.hooks.client import entry, responding
from mcpbridge.hooks.client.destinations import DataFolder, Destination
from mcpbridge.hooks.client.reports import Reply, Report
from mcpbridge.hooks.client.spool import SpooledTurn
from spaces.lib import launch, server_link
from spaces.lib.errors import AppError

if TYPE_CHECKING:
    from mcpbridge.hooks.client.entry import Invocation

START_SECONDS = 4
# A folder has one of these once it has been set up. A hook never sets one up itself.
SIGNS_OF_DATA = ("access-token", "xingxi.sqlite", "database-url")


def respond(invocation: "Invocation", folder: str, settings_module: str) -> str:
    """Return the hook's output. `folder` is the data folder, or empty for a team server."""
    if not folder:
        return responding.respond(invocation, _open_team_server, _locate_team_log(invocation))
    if _start_server(Path(folder), invocation) and (output := entry.forward(invocation, folder)) is not None:
        return output
    os.environ |= {"XINGXI_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": settings_module}
    return responding.respond(invocation, lambda options: OwnProcess(Path(folder), options), Path(folder))


class OwnProcess(DataFolder):
    """A data folder whose handler is loaded for this one event, after its turn is safe in the spool."""

    def deliver(self, report: Report, turn: SpooledTurn | None) -> Reply:
        if server_link.is_running(self.folder):
            raise AppError("The server is busy or upgrading the data, so the turn waits.")
        gc.disable()  # This process is about to end.
        import django

        django.setup()
        from mcpbridge.hooks import local

        return local.deliver_once(self.address, report, turn)


def _start_server(folder: Path, invocation: "Invocation") -> bool:
    """Start a server, unless one that is running has just failed to answer."""
    record = server_link.find(folder)
    is_wanted = launch.is_allowed() and "--no-background" not in invocation["arguments"]
    is_needed = not record or server_link.is_outdated(record)
    with suppress(OSError):
        has_data = any((folder / name).exists() for name in SIGNS_OF_DATA)
        return is_wanted and is_needed and has_data and bool(launch.start(folder, START_SECONDS))
    return False


def _open_team_server(options: Namespace) -> Destination:
    from mcpbridge.hooks.client.team import TeamServer  # A local hook need not load TLS.
    from mcpbridge.remote.options import get_key_file

    return TeamServer(options.url, get_key_file(vars(options)))


def _locate_team_log(invocation: "Invocation") -> Path:
    from mcpbridge.remote import access

    key_file = entry.find_option(invocation["arguments"], "--key-file")
    return Path(key_file).parent if key_file else access.locate_state_folder()
