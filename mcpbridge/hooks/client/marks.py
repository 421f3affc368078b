"""What a hook must know of a session from one event to the next, whether or not the database or server answers."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

__all__ = ["SessionMark", "hash_text", "prune", "read_recent_words"]

FOLDER = "sessions"
KEPT_SECONDS = 30 * 24 * 3600


class SessionMark:
    """A fact about one session, kept as a file."""

    def __init__(self, folder: Path, name: str, identity: str) -> None:
        self.file = folder / FOLDER / f"{name}-{hash_text(identity)}"

    def is_set(self) -> bool:
        return self.file.exists()

    def is_writable(self) -> bool:
        return os.access(self.file.parent if self.file.parent.exists() else self.file.parents[1], os.W_OK)

    def read(self) -> str | None:
        return self.file.read_text("utf-8") if self.is_set() else None

    def read_words(self) -> list[str]:
        return (self.read() or "").split()

    def set(self, value: str = "") -> None:
        self.file.parent.mkdir(mode=0o700, exist_ok=True)
        self.file.write_text(value, "utf-8")

    def clear(self) -> None:
        self.file.unlink(missing_ok=True)


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def read_recent_words(folder: Path, name: str, seconds: float) -> set[str]:
    """Return the words of each session's mark of one name, if that was set lately."""
    words = set()
    for file in (folder / FOLDER).glob(f"{name}-*"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime < seconds:
                words.update(file.read_text("utf-8").split())
    return words


def prune(folder: Path) -> None:
    """Delete the marks of sessions that ended long ago."""
    for file in (folder / FOLDER).glob("*"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > KEPT_SECONDS:
                file.unlink()
