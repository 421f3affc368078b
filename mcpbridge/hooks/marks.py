"""What a hook must know of a session from one event to the next, whether or not the database or server answers."""

from dataclasses import dataclass
from pathlib import Path

from spaces.models import Imported

__all__ = ["SessionMark"]


@dataclass(frozen=True)
class SessionMark:
    """A fact about one session, kept as a file."""

    folder: Path
    name: str
    identity: str

    @property
    def file(self) -> Path:
        return self.folder / f"{self.name}-{Imported.make_key(self.identity)}"

    def is_set(self) -> bool:
        return self.file.exists()

    def read(self) -> str:
        return self.file.read_text() if self.is_set() else ""

    def set(self, value: str = "") -> None:
        self.file.touch(mode=0o600)
        self.file.write_text(value)

    def clear(self) -> None:
        self.file.unlink(missing_ok=True)
