"""What has been connected, so that nothing need be looked for among the hosts' files.

It is one record in two files: the data folder's has its own connections, and one of the user's has those to servers.
"""

from pathlib import Path
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import BaseModel

from mcpbridge.connect.configuration import user_option
from mcpbridge.connect.entries import AnyEntry
from mcpbridge.connect.files import blame_file, read_content, resolve_path
from mcpbridge.hosts import HOSTS
from mcpbridge.remote import access
from spaces.lib import quoting, shell
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder


class Remote(BaseModel):
    url: str
    key_file: Path
    space_name: str

    @property
    def folder(self) -> Path:
        """It holds the key, the turns that wait, and the hooks' failures."""
        return self.key_file.parent


class Connection(BaseModel):
    host: str
    hooks_file: Path
    project: Path | None
    moved_to: Path | None  # by the host's variable
    space: UUID
    space_name: str = ""  # When it was connected. A local space's is for a command that opens no database.
    capture: bool
    background: bool = True
    program: list[str]
    data_dir: Path | None
    user: str | None = None
    remote: Remote | None = None

    @property
    def id(self) -> str:
        """A host can be connected once for each of its configurations."""
        return str(self.hooks_file)

    @property
    def title(self) -> str:
        where = self.project or self.moved_to
        return HOSTS[self.host].title + (f" ({where})" if where else "")

    @property
    def records(self) -> bool:
        return self.capture and bool(HOSTS[self.host].events)

    @property
    def target(self) -> tuple[UUID, str | None]:
        """Its space, and the server that holds it. An imported space keeps its id."""
        return self.space, self.remote.url if self.remote else None

    @property
    def space_title(self) -> str:
        return f"{self.remote.space_name} ({self.remote.url})" if self.remote else self.space_name or str(self.space)

    @property
    def notes(self) -> list[str]:
        host = HOSTS[self.host]
        return [_(note) for note in host.notes + (host.project_notes if self.project else ())]

    def connect_command(self) -> str:
        target = ["--url", self.remote.url] if self.remote else ["--space", self.space, *user_option(self.user)]
        return self.command(*target, *self.choices)

    @property
    def choices(self) -> list[str]:
        """The options that `connect` and its hooks share."""
        return ["--no-capture"] * (not self.capture) + ["--no-background"] * (not self.background)

    def remove_command(self) -> str:
        return self.command("--remove")

    def how_to_leave(self) -> str:
        """What to do about a refused key, other than to give a new one."""
        return f"If you have left that team, run `{self.remove_command()}` instead."

    def command(self, *options: object) -> str:
        line = shell.command("connect", self.host, *(["--project", self.project] if self.project else []), *options)
        if not self.moved_to:
            return line
        name = HOSTS[self.host].home_variable
        if quoting.IS_WINDOWS:
            return f'set "{name}={self.moved_to}" && {line}'
        return f"{name}={quoting.join(self.moved_to)} {line}"


class ConnectionRecord(BaseModel):
    connections: list[Connection] = []
    entries: list[AnyEntry] = []
    originals: dict[Path, Path | None] = {}  # The copy of each file from before its first entry; None if it was made.
    folders: set[Path] = set()  # that were made

    def list_entries(self, connection: Connection) -> list[AnyEntry]:
        return [entry for entry in self.entries if connection.id in entry.owners]

    def find(self, hooks_file: Path) -> Connection | None:
        return next(
            (each for each in self.connections if resolve_path(each.hooks_file) == resolve_path(hooks_file)), None
        )

    def content(self) -> bytes | None:
        return self.model_dump_json(indent=1).encode() if self.connections else None

    def parts(self) -> dict[Path, "ConnectionRecord"]:
        """What each file is to hold. An entry that connections of both kinds need is in both."""
        return {
            locate_file(is_remote=is_remote): self.part(
                [each for each in self.connections if bool(each.remote) == is_remote]
            )
            for is_remote in (False, True)
        }

    def part(self, connections: list[Connection]) -> "ConnectionRecord":
        ids = {each.id for each in connections}
        entries = [each.model_copy(update={"owners": each.owners & ids}) for each in self.entries if each.owners & ids]
        files = {resolve_path(entry.file) for entry in entries}
        return ConnectionRecord(
            connections=connections,
            entries=entries,
            originals={file: copy for file, copy in self.originals.items() if file in files},
            folders=self.folders & {folder for file in files for folder in file.parents},
        )

    def joined(self, other: "ConnectionRecord") -> "ConnectionRecord":
        entries = {entry.place: entry for entry in self.entries}
        for entry in other.entries:
            entries.setdefault(entry.place, entry).owners |= entry.owners
        return ConnectionRecord(
            connections=sorted([*self.connections, *other.connections], key=lambda each: each.id),
            entries=[entries[place] for place in sorted(entries)],
            originals=other.originals | self.originals,
            folders=self.folders | other.folders,
        )


def locate_file(*, is_remote: bool = False) -> Path:
    return (access.locate_state_folder() if is_remote else data_folder().path) / "connections.json"


def load() -> ConnectionRecord:
    return read(locate_file()).joined(read(locate_file(is_remote=True)))


def read(file: Path) -> ConnectionRecord:
    with blame_file(file):
        content = read_content(file)
    try:
        return ConnectionRecord.model_validate_json(content or "{}")
    except ValueError as error:
        raise AppError(_("%(file)s is damaged. Delete it, and connect again.") % {"file": file}) from error
