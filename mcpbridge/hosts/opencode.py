import json
from pathlib import Path
from typing import Any

from mcpbridge.hosts.base import ConfigPaths, Host, get_text
from mcpbridge.hosts.events import EventType, Kind


class OpenCode(Host):
    """It has plugins in place of hooks. Ours, in `opencode.js`, runs `hook` with events like Claude Code's."""

    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    home_variable = "XDG_CONFIG_HOME"
    servers_key = "mcp"
    events = (*Host.events, EventType("PostToolUse", Kind.TOOL, takes_context=True))
    editing_tools = ("edit", "write", "multiedit")

    def locate_config(self, project: Path | None) -> ConfigPaths:
        folder = project or (self.read_custom_home() or Path.home() / ".config") / "opencode"
        plugin = (folder / ".opencode" if project else folder) / "plugins/xingxi.js"
        return ConfigPaths(folder / "opencode.json", plugin, (project or Path.home()) / ".agents/skills")

    def format_server(self, entry: dict[str, Any]) -> dict[str, Any]:
        environment = {"environment": entry["env"]} if "env" in entry else {}
        return {"type": "local", "command": [entry["command"], *entry["args"]], **environment}

    def format_plugin(self, words: list[str]) -> str:
        return f"const HOOK = {json.dumps(words)};\n{Path(__file__).with_suffix('.js').read_text('utf-8')}"

    def read_error(self, fields: dict[str, Any]) -> str:
        return get_text(fields, "error")

    def is_scripted(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        return fields.get("is_scripted") is True
