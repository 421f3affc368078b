import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcpbridge.hosts.base import ConfigPaths, Host, get_text, gettext_noop
from mcpbridge.hosts.events import EventType, Kind
from spaces.lib import quoting


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    home_variable = "CLAUDE_CONFIG_DIR"
    project_notes = (gettext_noop("Claude Code asks you to approve a project's server when it next starts there."),)
    rules_files = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/**/*.md")
    editing_tools = ("Edit", "MultiEdit", "Write", "NotebookEdit")
    events = (
        *Host.events,
        # Context from before a tool comes only with its result, so hooking that too would gain nothing.
        EventType("PreToolUse", Kind.TOOL, takes_context=True, is_connected=False),
        EventType("PostToolUse", Kind.TOOL, takes_context=True, matcher="|".join(["Read", *editing_tools])),
        EventType("PostToolUseFailure", Kind.TOOL, takes_context=True, matcher="Bash|PowerShell"),
    )

    def locate_config(self, project: Path | None) -> ConfigPaths:
        if project:
            folder = project / ".claude"
            return ConfigPaths(project / ".mcp.json", folder / "settings.local.json", folder / "skills")
        custom = self.read_custom_home()
        folder = custom or Path.home() / ".claude"
        return ConfigPaths((custom or Path.home()) / ".claude.json", folder / "settings.json", folder / "skills")

    def locate_memory(self, project: Path) -> Path:
        """Return the folder in which it keeps its own notes on a project."""
        settings = self.locate_config(None).hooks
        with suppress(OSError, ValueError, TypeError, KeyError):
            return Path(json.loads(settings.read_bytes())["autoMemoryDirectory"]).expanduser()
        return settings.parent / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"

    def format_server(self, entry: dict[str, Any]) -> dict[str, Any]:
        # Otherwise the first turn may begin before the server has started, and so without its tools.
        return entry | {"alwaysLoad": True}

    def format_hook(self, words: list[str]) -> dict[str, Any]:
        """One line, since the other hosts that read these settings drop `args`."""
        return super().format_hook(words) | ({"shell": "powershell"} if quoting.IS_WINDOWS else {})

    def is_own_event(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        # Copilot CLI and VS Code give their events a time.
        return "timestamp" not in fields and super().is_own_event(fields, variables)

    def read_error(self, fields: dict[str, Any]) -> str:
        return get_text(fields, "error")

    def is_scripted(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        return variables.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
