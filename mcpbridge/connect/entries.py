"""The things that a connection puts in a host's files. Each remembers what it displaced, and can put that back."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from mcpbridge.connect.files import Document, resolve_path
from mcpbridge.connect.formats import Data

# Codex's own default is one second, which is less than the server takes to start.
GRACE_MS = 10_000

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


class Container(Entry):
    """An empty table or list for other entries to go in. It is ours only if it was not there."""

    kind: Literal["frame"] = "frame"

    def put(self, data: Data, earlier: "Entry | None") -> bool:
        is_new = self.keys[-1] not in self.parent(data)
        # A new one, so that the recorded value stays empty.
        check_shape(self.parent(data).setdefault(self.keys[-1], type(self.value)()), type(self.value), self.keys[-1])
        return is_new or earlier is not None


class HooksVersion(Entry):
    """The version of a file of hooks, which any hook in it needs."""

    kind: Literal["version"] = "version"

    def put(self, data: Data, earlier: "Entry | None") -> bool:
        return super().put(data, earlier) if self.get(data) is None else earlier is not None

    def take_out(self, data: Data) -> bool:
        return bool(data.get("hooks")) or super().take_out(data)


class Server(Entry):
    kind: Literal["server"] = "server"

    @property
    def label(self) -> str:
        return _("the MCP server")

    def is_intact(self, found: Any) -> bool:
        # Under `tools`, Codex itself notes which ones the user has allowed.
        return isinstance(found, dict) and {key: found[key] for key in found.keys() - {"tools"}} == self.value


class StartupWait(Entry):
    """How long the first turn waits for a server's tools. It is only ever raised."""

    kind: Literal["grace"] = "grace"
    inherited: Any = Field(default=None, exclude=True)  # The user's value, which a project's would override.

    @property
    def label(self) -> str:
        return self.keys[-1]

    def put(self, data: Data, earlier: "Entry | None") -> bool:
        found = self.get(data)
        if not (earlier and earlier.is_intact(found)) and waits_long_enough(self.inherited if found is None else found):
            return False
        return super().put(data, earlier)


class SkillFile(Entry):
    kind: Literal["skill"] = "skill"

    @property
    def label(self) -> str:
        return _("the skill")

    def read(self) -> Document:
        return Document(self.file, is_text=True)


class Hook(Entry):
    """Xingxi's among the hooks of an event. It is replaced where it stands, since Codex trusts a hook by position."""

    kind: Literal["hook"] = "hook"
    host: str
    is_grouped: bool

    @property
    def place(self) -> tuple[Path, tuple[str, ...]]:
        return resolve_path(self.file), (*self.keys, self.host)

    @property
    def label(self) -> str:
        return _("the %(event)s hook") % {"event": self.keys[-1]}

    def event(self, data: Data) -> list[Any]:
        return check_shape(self.parent(data).get(self.keys[-1], []), list, self.keys[-1])

    def find(self, data: Data) -> tuple[list[Any], int] | None:
        """The list that holds it, and its index there. It is known by its words, wherever Xingxi was installed."""
        name, lists = self.keys[-1], [self.event(data)]
        if self.is_grouped:
            lists = [check_shape(check_shape(group, dict, name).get("hooks", []), list, name) for group in lists[0]]
        ours = re.compile(rf"""(manage\.py|xingxi)['"]? hook {self.host} --""")
        hooks = [(each, index, check_shape(hook, dict, name)) for each in lists for index, hook in enumerate(each)]
        found = [(each, index) for each, index, hook in hooks if ours.search(get_command_line(hook))]
        return min(found, key=lambda at: not self.is_intact(at[0][at[1]]), default=None)

    def get(self, data: Data) -> Any:
        at = self.find(data)
        return at[0][at[1]] if at else None

    def store(self, data: Data, value: Any) -> None:
        event, at = self.event(data), self.find(data)
        if not at:
            event.append({"hooks": [value]} if self.is_grouped else value)
            return
        hooks, index = at
        hooks[index : index + 1] = [value] if value else []
        if self.is_grouped and not hooks:
            event[:] = [group for group in event if group.get("hooks") is not hooks]

    def is_intact(self, found: Any) -> bool:
        # By its command alone: one with another timeout must not go on recording after removal.
        return found is not None and get_command_line(found) == get_command_line(self.value)

    def put(self, data: Data, earlier: "Entry | None") -> bool:
        # The same command is from a connection whose record was lost, and not the user's own.
        return super().put(data, earlier or self)


AnyEntry = Annotated[Container | HooksVersion | Server | StartupWait | SkillFile | Hook, Field(discriminator="kind")]


def check_shape(value: Any, kind: type[T], name: str) -> T:
    if not isinstance(value, kind):
        raise ValueError(_("“%(key)s” has the wrong shape") % {"key": name})
    return value


def get_command_line(hook: Data) -> str:
    return " ".join(map(str, [hook.get("command"), *check_shape(hook.get("args") or [], list, "args")]))


def waits_long_enough(grace: Any) -> bool:
    """Zero means to wait for as long as each server may take."""
    return isinstance(grace, int) and (grace == 0 or grace >= GRACE_MS)
