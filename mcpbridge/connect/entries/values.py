"""The entries that are one value under a key."""

from typing import Any, Literal

from django.utils.translation import gettext as _
from pydantic import Field

from mcpbridge.connect.entries.base import Entry, check_shape
from mcpbridge.connect.files import Document
from mcpbridge.connect.formats import Data

# Codex's own default is one second, which is less than the server takes to start.
STARTUP_WAIT_MS = 10_000


class Container(Entry):
    """An empty table or list for other entries to go in. It is ours only if it was not there."""

    kind: Literal["frame"] = "frame"

    def put(self, data: Data, earlier: Entry | None) -> bool:
        is_new = self.keys[-1] not in self.parent(data)
        # A new one, so that the recorded value stays empty.
        check_shape(self.parent(data).setdefault(self.keys[-1], type(self.value)()), type(self.value), self.keys[-1])
        return is_new or earlier is not None


class HooksVersion(Entry):
    """The version of a file of hooks, which any hook in it needs."""

    kind: Literal["version"] = "version"

    def put(self, data: Data, earlier: Entry | None) -> bool:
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
        return isinstance(found, dict) and found | {"tools": None} == self.value | {"tools": None}


class StartupWait(Entry):
    """How long the first turn waits for a server's tools. It is only ever raised."""

    kind: Literal["grace"] = "grace"
    inherited: Any = Field(default=None, exclude=True)  # The user's value, which a project's would override.

    @property
    def label(self) -> str:
        return self.keys[-1]

    def put(self, data: Data, earlier: Entry | None) -> bool:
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


class Plugin(Entry):
    """A program that stands in for a host's hooks."""

    kind: Literal["plugin"] = "plugin"

    @property
    def label(self) -> str:
        return _("the plugin")

    def read(self) -> Document:
        return Document(self.file, is_text=True)


def waits_long_enough(grace: Any) -> bool:
    """Zero means to wait for as long as each server may take."""
    return isinstance(grace, int) and (grace == 0 or grace >= STARTUP_WAIT_MS)
