"""The folder that each connection to a team server has for its key and its waiting turns."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from mcpbridge.connect.files import Write, read_content, resolve_path
from mcpbridge.connect.plan import FileChange
from mcpbridge.connect.record import Connection, Remote
from mcpbridge.hooks.client.spool import Spool
from mcpbridge.remote import access
from mcpbridge.remote.access import Access
from mcpbridge.remote.client import Membership
from spaces.lib.errors import AppError


def choose_key_file(hooks_file: Path, url: str, opened: Membership) -> Path:
    """A new key for the same space and person takes over the turns that wait. No other key ever does."""
    whose = "\n".join([url, str(opened.space_id), opened.user]).encode()
    return (
        access.locate_state_folder()
        / hashlib.sha256(bytes(resolve_path(hooks_file)) + whose).hexdigest()[:12]
        / access.KEY_FILE
    )


def read_access(connection: Connection | None) -> Access | None:
    with suppress(AppError):
        if connection and connection.remote:
            return access.read(connection.remote.key_file)
    return None


def plan_key_file(key_file: Path, given: Access) -> list[FileChange]:
    write = Write(key_file, read_content(key_file), given.content())
    return [FileChange(write, [_("the key")])] if write.after != write.before else []


def make_private(connection: Connection) -> None:
    if connection.remote:
        connection.remote.folder.chmod(0o700)
        connection.remote.key_file.chmod(0o600)


def _find_abandoned_remote(old: Connection | None, new: Connection | None) -> Remote | None:
    """The old connection's server, unless the new one has the same folder."""
    if not (old and old.remote) or (new and new.remote and new.remote.folder == old.remote.folder):
        return None
    return old.remote


def check_nothing_waits(old: Connection | None, new: Connection) -> None:
    """Refuse to replace a connection whose turns would be lost with it, as by a key that was pasted by mistake."""
    if old and (remote := _find_abandoned_remote(old, new)) and (waiting := Spool(remote.folder).list_waiting()):
        message = _(
            "Turns still wait for %(url)s: %(count)s. They can go only to the same person and space. "
            "Send a prompt once that server answers, or drop them with `%(command)s`."
        )
        raise AppError(message % {"url": remote.url, "count": len(waiting), "command": old.remove_command()})


def plan_key_deletion(old: Connection | None, new: Connection | None) -> list[FileChange]:
    """What `delete_abandoned_folder` is about to delete, to be reported beside the hosts' files."""
    if not (remote := _find_abandoned_remote(old, new)) or not remote.key_file.is_file():
        return []
    return [FileChange(Write(remote.key_file, b"", None), [_("the key")])]


def delete_abandoned_folder(old: Connection | None, new: Connection | None, *, dry_run: bool) -> list[str]:
    """Delete the old connection's folder unless the new one has it too, and warn of the turns that go with it."""
    if not (remote := _find_abandoned_remote(old, new)):
        return []
    names = {"count": len(Spool(remote.folder).list_waiting()), "url": remote.url}
    if not dry_run and remote.folder.parent == access.locate_state_folder():
        shutil.rmtree(remote.folder, ignore_errors=True)
    return [_("Turns that never reached %(url)s are dropped: %(count)s.") % names] if names["count"] else []
