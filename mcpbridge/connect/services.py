"""Connecting and disconnecting a host."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock

from mcpbridge.connect import contents, key_files, record
from mcpbridge.connect.entries import AnyEntry
from mcpbridge.connect.files import resolve_path
from mcpbridge.connect.plan import FileChange, Plan
from mcpbridge.connect.record import Connection, Remote
from mcpbridge.hosts import HOSTS
from mcpbridge.hosts.events import Kind
from mcpbridge.remote import access
from mcpbridge.remote.access import Access
from mcpbridge.remote.client import Client, Membership, UntrustedError
from spaces.lib import acting, installation
from spaces.lib.errors import AppError
from spaces.models import Space


@dataclass(frozen=True)
class Outcome:
    """What was done, or in a dry run what would be."""

    connection: Connection | None
    changes: list[FileChange]
    warnings: list[str]
    recorded: str = ""
    advice: Sequence[str] = ()  # on the host's ways

    @property
    def notes(self) -> list[str]:
        return [*self.warnings, *self.advice]


def connect(
    host: str,
    space: Space,
    *,
    project: Path | None = None,
    capture: bool = True,
    background: bool = True,
    dry_run: bool = False,
    user: str | None = None,
) -> Outcome:
    """Connect a host to a space of this data folder. With no `user`, it acts as the first administrator."""
    place = _locate_connection(host, project)
    connection = Connection(
        **place,
        space=space.uuid,
        space_name=space.name,
        capture=capture,
        background=background,
        data_dir=settings.DATA_DIR,
        user=user,
    )
    outcome = _install(connection, contents.build_entries(connection, space), [], dry_run=dry_run)
    return replace(outcome, recorded=_describe_recording(connection))


def connect_remote(
    host: str, url: str, key: str, *, project: Path | None = None, capture: bool = True, dry_run: bool = False
) -> Outcome:
    """Connect a host to the space that a key opens on a team server. With no key, the one that it has is kept."""
    url = access.check_url(url)
    place = _locate_connection(host, project)
    earlier = key_files.read_access(record.load().find(place["hooks_file"]))
    given, opened = _verify_access(access.build_access(url, key, host, earlier), earlier)
    key_file = key_files.choose_key_file(place["hooks_file"], url, opened)
    remote = Remote(url=url, key_file=key_file, space_name=opened.space_name)
    connection = Connection(
        **place, space=opened.space_id, capture=capture, data_dir=None, user=opened.user, remote=remote
    )
    saving = key_files.plan_key_file(key_file, given)
    outcome = _install(connection, contents.build_entries(connection, None), saving, dry_run=dry_run)
    return replace(outcome, recorded=_describe_recording(connection))


def _verify_access(given: Access, earlier: Access | None) -> tuple[Access, Membership]:
    """The access that works, and what it opens. A shell's SSL_CERT_FILE may be for something else than this server."""
    try:
        return given, Client(given).membership()
    except UntrustedError:
        if not earlier or earlier.url != given.url:
            raise
    as_before = replace(given, ca_file=earlier.ca_file, ca_folder=earlier.ca_folder)
    return as_before, Client(as_before).membership()


def _locate_connection(host: str, project: Path | None) -> dict[str, Any]:
    """The fields of a connection that do not depend on what it is to."""
    if project and not HOSTS[host].has_projects:
        raise AppError(
            _("%(host)s has no settings for one project. Leave out the project.") % {"host": HOSTS[host].title}
        )
    project = _check_project_folder(resolve_path(project)) if project else None
    return {
        "host": host,
        "hooks_file": HOSTS[host].locate_config(project).hooks,
        "project": project,
        "moved_to": None if project else HOSTS[host].read_custom_home(),
        "program": installation.PROGRAM,
    }


def _install(
    connection: Connection, entries: list[AnyEntry], other_changes: list[FileChange], *, dry_run: bool
) -> Outcome:
    with _open_plan(connection, dry_run=dry_run) as plan:
        if earlier := plan.record.find(connection.hooks_file):
            key_files.check_nothing_waits(earlier, connection)
            plan.drop(earlier)
        plan.add(connection, entries)
        changes = [*plan.settle(), *other_changes]
        if not dry_run:
            plan.carry_out(changes)
            key_files.make_private(connection)
        changes += key_files.plan_key_deletion(earlier, connection)
        key_files.delete_abandoned_folder(earlier, connection, dry_run=dry_run)
    replaced = _describe_replacement(earlier, connection)
    warnings = [*replaced, *plan.warnings, *_describe_overlaps(connection, plan.record.connections)]
    return Outcome(connection, changes, warnings, advice=connection.notes)


def disconnect(host: str, *, project: Path | None = None, dry_run: bool = False) -> Outcome:
    """Remove the connection that `connect` would replace. If there is none, point to the host's others."""
    outcome = remove(HOSTS[host].locate_config(resolve_path(project) if project else None).hooks, dry_run=dry_run)
    if outcome.connection:
        return outcome
    message = _("%(host)s is connected. To remove that, run `%(command)s`.")
    others = [each for each in record.load().connections if each.host == host]
    return Outcome(None, [], [message % {"host": each.title, "command": each.remove_command()} for each in others])


def remove(hooks_file: Path, *, dry_run: bool = False) -> Outcome:
    if not (recorded := record.load().find(hooks_file)):
        return Outcome(None, [], [])
    with _open_plan(recorded, dry_run=dry_run) as plan:
        if not (connection := plan.record.find(hooks_file)):  # Another command got there first.
            return Outcome(None, [], [])
        plan.drop(connection)
        changes = plan.settle()
        if not dry_run:
            plan.carry_out(changes)
        changes += key_files.plan_key_deletion(connection, None)
        lost = key_files.delete_abandoned_folder(connection, None, dry_run=dry_run)
    return Outcome(connection, changes, [*plan.warnings, *lost])


@contextmanager
def _open_plan(connection: Connection, *, dry_run: bool) -> Iterator[Plan]:
    """A plan that keeps its copies beside the connection's record, and has that record to itself."""
    file = record.locate_file(is_remote=bool(connection.remote))
    if connection.remote and not dry_run:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with nullcontext() if dry_run else FileLock(file.with_suffix(".lock")):
        yield Plan(file.parent)


def _check_project_folder(project: Path) -> Path:
    try:
        is_folder = project.is_dir()
    except OSError:
        is_folder = False
    if not is_folder:
        raise AppError(_("There is no folder %(folder)s.") % {"folder": project})
    if project == resolve_path(Path.home()):
        raise AppError(_("That is your home folder. Name no project, to connect for all of them."))
    return project


def _describe_recording(connection: Connection) -> str:
    names = {"host": connection.title, "space": connection.space_title}
    if not connection.records:
        return _("No prompt or answer in %(host)s is recorded. It reads from %(space)s, and can propose.") % names
    if any(event.kind == Kind.ANSWER for event in HOSTS[connection.host].events):
        message = _("Each prompt and final answer in %(host)s is recorded in %(space)s.")
    else:
        message = _("Each prompt in %(host)s is recorded in %(space)s.")
    message += " " + _("Credentials are masked, and text between <private> tags is left out.")
    if not connection.remote and not acting.person():
        return message % names
    readers = _("Other members cannot see your conversations, but whoever runs the server can read them.")
    return f"{message % names} {readers}"


def _describe_replacement(earlier: Connection | None, connection: Connection) -> list[str]:
    """Say which space a host loses, since each of its configurations holds one connection."""
    if not earlier or earlier.target == connection.target:
        return []
    # The space may have been renamed. Only a local connection has opened the database, in which to look.
    space = None if earlier.remote or connection.remote else Space.objects.filter(uuid=earlier.space).first()
    message = _("This disconnects %(host)s from %(space)s. What it recorded there stays.")
    return [message % {"host": connection.title, "space": space.name if space else earlier.space_title}]


def _describe_overlaps(connection: Connection, connections: list[Connection]) -> list[str]:
    """A host runs the user's hooks as well as a project's, so one connection does not switch off the other."""
    message = _("%(host)s is connected too. In the project, the hooks of both connections run.")
    return [
        message % {"host": other.title}
        for other in connections
        if other.host == connection.host and bool(other.project) != bool(connection.project)
    ]
