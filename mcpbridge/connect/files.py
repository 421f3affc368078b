"""A host's files, edited in memory and then written together."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from mcpbridge.connect.formats import Data, Format, Json, Toml
from spaces.lib.errors import AppError, StaleError


@contextmanager
def blame_file(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        message = _("%(file)s cannot be used: %(reason)s. Mend it, and try again.")
        raise AppError(message % {"file": path, "reason": getattr(error, "strerror", None) or error}) from error


def resolve_path(path: Path) -> Path:
    """Where a path leads. `Path`'s own methods would raise at a loop of links, or at an unknown ~user."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def read_content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


class Document:
    """A file as it was read, and its data to be edited."""

    def __init__(self, path: Path, *, is_text: bool = False) -> None:
        self.path = path
        self.format = Format() if is_text else Toml() if path.suffix == ".toml" else Json()
        with blame_file(path):
            self.before = read_content(path)
            self.data: Data = self.format.read(self.before or b"")

    def after(self) -> bytes | None:
        if self.data == self.format.read(self.before or b""):
            return self.before
        with blame_file(self.path):
            return self.format.write(self.data, like=self.before or b"")

    def is_back_to(self, original: bytes) -> bool:
        """Whether the edits lead to the original's data, and nobody has touched the layout in between."""
        with suppress(ValueError):
            found = self.format.read(self.before or b"")
            return self.format.read(original) == self.data and self.format.write(found, original) == self.before
        return False


class Write:
    """New content for a file. None deletes it. With `copy_to`, the old content is saved under that folder first."""

    def __init__(self, path: Path, before: bytes | None, after: bytes | None, *, copy_to: Path | None = None) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.copy = _choose_copy_path(path, copy_to) if copy_to and before is not None else None

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "change"


def _choose_copy_path(path: Path, folder: Path) -> Path:
    """In a folder of Xingxi's, since a copy beside a project's file might be committed with the secrets in it."""
    tag = hashlib.sha256(bytes(path)).hexdigest()[:6]
    return folder / "host-files" / f"{timezone.localtime():%Y%m%d-%H%M%S.%f}-{tag}-{path.name}"


def find_missing_folders(path: Path) -> list[Path]:
    """Those above a file, outermost first."""
    return [folder for folder in reversed(resolve_path(path).parents) if not folder.exists()]


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def write_all(writes: list[Write]) -> None:
    """Write beside each file first, so that a full disk or a locked folder shows before any is replaced."""
    with ExitStack() as undo:
        staged = []
        for write in writes:
            with blame_file(write.path):
                if write.copy:
                    _create_private_file(write.copy, write.before or b"", undo)
                target = resolve_path(write.path)  # so that a link stays a link
                draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
                _create_private_file(draft, write.after or b"", undo)
                if write.before is not None:
                    shutil.copymode(target, draft)
                staged.append((write, draft, target))
        for write in writes:
            if read_content(write.path) != write.before:
                raise StaleError(_("%(file)s has just been changed. Try again.") % {"file": write.path})
        undo.pop_all()
    for write, draft, target in staged:
        with blame_file(write.path):
            draft.replace(target)
            if write.after is None:
                target.unlink()


def _create_private_file(path: Path, content: bytes, undo: ExitStack) -> None:
    """Born private, since a host keeps its credentials in these files."""
    for folder in find_missing_folders(path):
        folder.mkdir()
        undo.callback(remove_if_empty, folder)
    path.touch(mode=0o600, exist_ok=False)
    undo.callback(path.unlink)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
