"""Writes files that appear whole or not at all, and that only their owner can read."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from spaces.lib.errors import AppError


@contextmanager
def new_private_file(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes no other's place."""
    taken = AppError(f"{path} exists already. Choose a new file, so that nothing is overwritten.")
    if os.path.lexists(path):
        raise taken
    if not path.parent.is_dir():
        raise AppError(f"There is no folder {path.parent}.")
    descriptor, name = tempfile.mkstemp(".partial", ".xingxi-", path.parent)  # It is born with mode 0600.
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _give_name(Path(name), path)
    except FileExistsError as error:
        raise taken from error
    finally:
        Path(name).unlink(missing_ok=True)


def _give_name(partial: Path, path: Path) -> None:
    """Unlike a rename, a link fails if the name has been taken meanwhile."""
    try:
        path.hardlink_to(partial)
    except OSError:  # Or else the disk has no links, as a memory stick may not.
        path.touch(0o600, exist_ok=False)
        partial.replace(path)


def write_private(path: Path, text: str) -> None:
    """Replace the file whole or not at all. A temporary file is born with mode 0600."""
    descriptor, name = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
