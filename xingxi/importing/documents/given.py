"""What one import was given."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spaces.models import Imported


class GivenFiles:
    """The files of one import, with the members of the zips that it has opened. Each path is a different file."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = roots
        self.keys: set[str] = set()

    def add(self, paths: Iterable[str]) -> None:
        self.keys.update(map(Imported.make_key, paths))

    def has_key(self, key: str) -> bool:
        return key in self.keys

    def has_path(self, path: str) -> bool:
        return Imported.make_key(path) in self.keys
