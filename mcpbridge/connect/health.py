"""Whether each recorded connection still works. Only the files that the record names are read."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from mcpbridge.connect import contents, record
from mcpbridge.connect.entries import AnyEntry, Grace, SkillFile, is_patient
from mcpbridge.connect.files import handling
from mcpbridge.connect.record import Connection, Remote
from mcpbridge.remote import access
from mcpbridge.remote.client import Client
from spaces.lib.errors import AppError
from spaces.models import Space


@dataclass(frozen=True)
class Trouble:
    problem: str
    command: str  # that mends it
    is_fault: bool = True


@dataclass(frozen=True)
class State:
    connection: Connection
    space: Space | None
    troubles: list[Trouble]

    @property
    def space_name(self) -> str:
        if self.connection.remote:
            return self.connection.space_title
        return self.space.name if self.space else ""


def states(*, ask_servers: bool = False) -> list[State]:
    """A page does not ask the team servers, since one that is down would hold it up."""
    recorded, found = record.load(), []
    for connection in recorded.connections:
        space = None if connection.remote else Space.objects.filter(uuid=connection.space).first()
        # Several entries of one file that cannot be read have the same trouble.
        unique = dict.fromkeys(troubles(connection, space, recorded.list_entries(connection)))
        if connection.remote:
            unique |= dict.fromkeys(remote_troubles(connection, connection.remote, ask_servers))
        found.append(State(connection, space, list(unique)))
    return found


def troubles(connection: Connection, space: Space | None, entries: list[AnyEntry]) -> Iterator[Trouble]:
    if not (space or connection.remote):
        yield Trouble(_("Its space has been deleted."), connection.remove_command())
        return
    if connection.project and not connection.project.is_dir():
        yield Trouble(_("Its project folder is gone."), connection.remove_command())
        return
    again = connection.connect_command()
    for path in map(Path, connection.program):
        if path.is_absolute() and not path.exists():
            yield Trouble(_("It runs %(program)s, which is gone.") % {"program": path}, again)
    if not connection.remote and connection.data_dir != settings.DATA_DIR:
        yield Trouble(_("It uses another data folder, %(folder)s.") % {"folder": connection.data_dir}, again)
    if {entry.value for entry in entries if isinstance(entry, SkillFile)} != set(contents.skill_texts().values()):
        yield Trouble(_("Its skill is out of date."), again, is_fault=False)
    for entry in entries:
        if entry.label:
            yield from entry_troubles(entry, again)


def remote_troubles(connection: Connection, remote: Remote, ask_server: bool) -> Iterator[Trouble]:
    again = connection.connect_command()
    with_new_key = f"{again} --key -"
    try:
        given = access.read_matching(remote.url, remote.key_file)
    except AppError as error:
        yield Trouble(str(error), with_new_key)
        return
    if os.name == "posix" and remote.key_file.stat().st_mode & 0o077:
        yield Trouble(_("Its key file, %(file)s, is not private.") % {"file": remote.key_file}, again)
    if given.is_refused:
        problem = _("Its server refused the key, so it records nothing until it is connected again.")
        yield Trouble(f"{problem} {connection.how_to_leave()}", with_new_key)
    elif ask_server:
        try:
            Client(given).membership()
        except AppError as error:
            if error.status == 401:
                yield Trouble(f"{error} {connection.how_to_leave()}", with_new_key)
            else:
                yield Trouble(str(error), again)


def entry_troubles(entry: AnyEntry, again: str) -> Iterator[Trouble]:
    try:
        with handling(entry.file):
            found = entry.get(entry.read().data)
    except AppError as error:
        yield Trouble(str(error), again)
        return
    names = {"file": entry.file, "entry": entry.label}
    if found is None:
        yield Trouble(_("In %(file)s, %(entry)s is gone.") % names, again)
    elif not (is_patient(found) if isinstance(entry, Grace) else entry.is_intact(found)):
        yield Trouble(_("In %(file)s, %(entry)s has been edited.") % names, again, is_fault=False)
