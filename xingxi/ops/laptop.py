"""A computer whose agents use a team server, and which has no data of its own."""

import os

from django.conf import settings

from spaces.db import is_postgres
from spaces.lib.errors import AppError
from spaces.lib.folder import DataFolder
from spaces.lib.shell import command


def only_uses_a_server(folder: DataFolder) -> bool:
    if is_postgres() or os.path.exists(folder.path):  # noqa: PTH110  # It never raises.
        return False
    from mcpbridge.connect import record  # Slow to import, and every command passes here.

    return record.locate_file(is_remote=True).exists()


def refuse_to_start_by_accident(folder: DataFolder) -> None:
    """A command that was meant for the team's space would make a data folder here, and answer from its samples."""
    is_asked_for = os.environ.get("XINGXI_DATA_DIR") or settings.PUBLIC_URL
    if not is_asked_for and only_uses_a_server(folder):
        raise AppError(
            "This command works on this computer's own data, and there is none: your agents use a team server. "
            "Use that server's pages, or run the command on the server. "
            f"To keep spaces here too, start with `{command('space', 'create', 'NAME')}`."
        )
