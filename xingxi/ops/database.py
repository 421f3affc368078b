"""Readies a database for use, whether at start-up or from a backup."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from spaces.db.locking import immediate_constraints, write_lock
from spaces.lib.folder import DataFolder
from spaces.lib.new_file import write_private


def migrate(*, seed: bool) -> None:
    """Make or upgrade the tables in one transaction, so that a start that is killed leaves the data as it was."""
    from spaces.db import creation  # This and the samples are seldom needed, and slow to import.

    with connection.constraint_checks_disabled(), write_lock():
        if creation.is_new():
            creation.create_schema()
        else:
            with immediate_constraints():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        if seed:
            from xingxi.samples import create_samples

            create_samples()


def note_database(folder: DataFolder) -> None:
    """Let hooks and MCP servers, which are given only the folder, find its database and start no SQLite one."""
    file = folder.database_url_file
    url = settings.DATABASE_URL
    if not file.exists():
        folder.path.chmod(0o700)
    if folder.read_database_url() != url:
        write_private(file, url)
