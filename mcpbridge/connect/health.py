"""Whether each recorded connection still works. Only the files that the record names are read."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from mcpbridge.connect import contents, record
from mcpbridge.connect.entries import AnyEntry, Hook, SkillFile, StartupWait
from mcpbridge.connect.entries.values import waits_long_enough
from mcpbridge.connect.files import blame_file
from mcpbridge.connect.record import Connection, Remote
from mcpbridge.hosts import HOSTS
from mcpbridge.remote import access
from mcpbridge.remote.client import Client, UnreachableError, UntrustedError
from spaces.lib.errors import AppError
from spaces.lib.shell import command
from spaces.models import Space


@dataclass(frozen=True)
class Problem:
    problem: str
    command: str  # that mends it
    is_fault: bool = True


@dataclass(frozen=True)
class ConnectionHealth:
    connection: Connection
    space: Space | None
    troubles: list[Problem]

    @property
    def space_name(self) -> str:
        if self.connection.remote:
            return self.connection.space_title
        return self.space.name if self.space else ""


def inspect_connections(*, ask_servers: bool = False) -> list[ConnectionHealth]:
    """A page does not ask the team servers, since one that is down would hold it up."""
    recorded = record.load()
    found = []
    for connection in recorded.connections:
        space = None if connection.remote else Space.objects.filter(uuid=connection.space).first()
        # Several entries of one file that cannot be read have the same trouble.
        unique = dict.fromkeys(_find_problems(connection, space, recorded.list_entries(connection)))
        if connection.remote:
            unique |= dict.fromkeys(_find_remote_problems(connection, connection.remote, ask_servers))
        found.append(ConnectionHealth(connection, space, list(unique)))
    return found


def _find_problems(connection: Connection, space: Space | None, entries: list[AnyEntry]) -> Iterator[Problem]:
    if not (space or connection.remote):
        yield Problem(_("Its space has been deleted."), connection.remove_command())
        return
    if connection.project and not connection.project.is_dir():
        yield Problem(_("Its project folder is gone."), connection.remove_command())
        return
    again = connection.connect_command()
    for path in map(Path, connection.program):
        if path.is_absolute() and not path.exists():
            yield Problem(_("It runs %(program)s, which is gone.") % {"program": path}, again)
    if not connection.remote and connection.data_dir != settings.DATA_DIR:
        yield Problem(_("It uses another data folder, %(folder)s.") % {"folder": connection.data_dir}, again)
    skill = {entry.value for entry in entries if isinstance(entry, SkillFile)}
    if skill and skill != set(contents.read_skill_files().values()):
        yield Problem(_("Its skill is out of date."), again, is_fault=False)
    hooked = {entry.keys[-1] for entry in entries if isinstance(entry, Hook)}
    if HOSTS[connection.host].lacks_hooks(hooked, captures=connection.capture):
        yield Problem(_("It lacks the newer hooks, for subagents, files and failures."), again, is_fault=False)
    for entry in entries:
        if entry.label:
            yield from _find_entry_problems(entry, again)


def _find_remote_problems(connection: Connection, remote: Remote, ask_server: bool) -> Iterator[Problem]:
    again = connection.connect_command()
    with_new_key = f"{again} --key -"
    try:
        given = access.read_matching(remote.url, remote.key_file)
    except AppError as error:
        yield Problem(str(error), with_new_key)
        return
    if os.name == "posix" and remote.key_file.stat().st_mode & 0o077:
        yield Problem(_("Its key file, %(file)s, is not private.") % {"file": remote.key_file}, again)
    if given.is_refused:
        problem = _("Its server refused the key, so it records nothing until it is connected again.")
        yield Problem(f"{problem} {connection.how_to_leave()}", with_new_key)
    elif ask_server:
        try:
            Client(given).membership()
        except AppError as error:
            if isinstance(error, UnreachableError) and not isinstance(error, UntrustedError):
                yield Problem(f"{error} {_('Once it is back, nothing needs doing here.')}", command("doctor"))
            elif error.status == 401:
                yield Problem(f"{error} {connection.how_to_leave()}", with_new_key)
            else:
                yield Problem(str(error), again)


def _find_entry_problems(entry: AnyEntry, again: str) -> Iterator[Problem]:
    try:
        with blame_file(entry.file):
            found = entry.get(entry.read().data)
    except AppError as error:
        yield Problem(str(error), again)
        return
    names = {"file": entry.file, "entry": entry.label}
    if found is None:
        yield Problem(_("In %(file)s, %(entry)s is gone.") % names, again)
    elif not (waits_long_enough(found) if isinstance(entry, StartupWait) else entry.is_intact(found)):
        yield Problem(_("In %(file)s, %(entry)s has been edited.") % names, again, is_fault=False)
