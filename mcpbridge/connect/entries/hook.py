"""Xingxi's hook, which shares its event's list with the user's own."""

import re
from pathlib import Path
from typing import Any, Literal

from django.utils.translation import gettext as _

from mcpbridge.connect.entries.base import Entry, check_shape
from mcpbridge.connect.files import resolve_path
from mcpbridge.connect.formats import Data


class Hook(Entry):
    """Xingxi's among the hooks of an event. It is replaced where it stands, since Codex trusts a hook by position."""

    kind: Literal["hook"] = "hook"
    host: str
    is_grouped: bool
    matcher: str = ""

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
        name = self.keys[-1]
        lists = [self.event(data)]
        if self.is_grouped:
            lists = [check_shape(check_shape(group, dict, name).get("hooks", []), list, name) for group in lists[0]]
        ours = re.compile(rf"""(manage\.py|xingxi)['"]? hook {self.host} --""")
        hooks = [(each, index, check_shape(hook, dict, name)) for each in lists for index, hook in enumerate(each)]
        found = [(each, index) for each, index, hook in hooks if ours.search(_get_command_line(hook))]
        return min(found, key=lambda at: not self.is_intact(at[0][at[1]]), default=None)

    def get(self, data: Data) -> Any:
        at = self.find(data)
        return at[0][at[1]] if at else None

    def store(self, data: Data, value: Any) -> None:
        event = self.event(data)
        at = self.find(data)
        matcher = {"matcher": self.matcher} if self.matcher else {}
        if value and not self.is_grouped:
            value = value | matcher
        if not at:
            event.append(matcher | {"hooks": [value]} if self.is_grouped else value)
            return
        hooks, index = at
        hooks[index : index + 1] = [value] if value else []
        if self.is_grouped and not hooks:
            event[:] = [group for group in event if group.get("hooks") is not hooks]

    def is_intact(self, found: Any) -> bool:
        # By its command alone: one with another timeout must not go on recording after removal.
        return found is not None and _get_command_line(found) == _get_command_line(self.value)

    def put(self, data: Data, earlier: Entry | None) -> bool:
        # The same command is from a connection whose record was lost, and not the user's own.
        return super().put(data, earlier or self)


def _get_command_line(hook: Data) -> str:
    return " ".join(map(str, [hook.get("command"), *check_shape(hook.get("args") or [], list, "args")]))
