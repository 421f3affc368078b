"""What all entries share."""

from pathlib import Path
from typing import Any, TypeVar

from django.utils.translation import gettext as _
from pydantic import BaseModel

from mcpbridge.connect.files import Document, resolve_path
from mcpbridge.connect.formats import Data

T = TypeVar("T")


class Entry(BaseModel):
    """A value under some keys of a file. A file of the wrong shape raises ValueError."""

    file: Path
    keys: tuple[str, ...]
    value: Any
    displaced: Any = None
    owners: set[str] = set()  # The connections that need it.

    @property
    def place(self) -> tuple[Path, tuple[str, ...]]:
        return resolve_path(self.file), self.keys

    @property
    def label(self) -> str:
        """What the user knows it as. Nothing, if it is beneath mention."""
        return ""

    def read(self) -> Document:
        return Document(self.file)

    def parent(self, data: Data) -> Data:
        for key in self.keys[:-1]:
            data = check_shape(data.get(key, {}), dict, key)
        return data

    def get(self, data: Data) -> Any:
        return self.parent(data).get(self.keys[-1])

    def store(self, data: Data, value: Any) -> None:
        if value is None:
            del self.parent(data)[self.keys[-1]]
        else:
            self.parent(data)[self.keys[-1]] = value

    def is_intact(self, found: Any) -> bool:
        return bool(found == self.value)

    def put(self, data: Data, earlier: "Entry | None") -> bool:
        """Put it in the place of its earlier self, or of the user's own. False if the file has no need of it."""
        found = self.get(data)
        is_ours = earlier and (found is None or earlier.is_intact(found))
        self.displaced = earlier.displaced if earlier and is_ours else found
        if not self.is_intact(found):
            self.store(data, self.value)
        return True

    def take_out(self, data: Data) -> bool:
        """False if the user has edited it, and so it stays."""
        found = self.get(data)
        if self.is_intact(found):
            self.store(data, self.displaced)
        return found is None or self.is_intact(found)


def check_shape(value: Any, kind: type[T], name: str) -> T:
    if not isinstance(value, kind):
        message = _("“%(key)s” must be a list") if kind is list else _("“%(key)s” must hold names with their values")
        raise ValueError(message % {"key": name})
    return value
