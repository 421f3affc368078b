"""What a hook must know of a session from one event to the next, whether or not the database or server answers."""

from dataclasses import dataclass
from pathlib import Path

from spaces.models import Imported

__all__ = ["SessionMark"]


@dataclass(frozen=True)
class SessionMark:
    """A fact about one session, kept as an empty file."""

    folder: Path
    name: str
    identity: str

    @property
    def file(self) -> Path:
        return self.folder / f"{self.name}-{Imported.key_for(self.identity)}"

    def is_set(self) -> bool:
        return self.file.exists()

    def set(self) -> None:
        self.file.touch(mode=0o600)

    def clear(self) -> None:
        self.file.unlink(missing_ok=True)
