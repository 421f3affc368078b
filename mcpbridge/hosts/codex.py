import re
from pathlib import Path
from typing import Any

from mcpbridge.hosts.base import TRUST_THE_PROJECT, ConfigPaths, Host, get_text, gettext_noop
from mcpbridge.hosts.events import EventType, Kind, ToolUse
from spaces.lib import quoting
from spaces.lib.paths import find_file_names

PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
READS = re.compile(r"\s*(?:cat|sed|head|tail|nl|less|bat|type|get-content|rg|grep)\s", re.IGNORECASE)
# Its hooks are given a command's output, but not the exit code.
FAILED = re.compile(
    r"(?i:\b(?:error|fatal|failed|panic(?:ked)?|denied|refused|not found)\b)|Traceback|\w(?:Error|Exception)\b"
)
SCRIPTED = re.compile(rb'"(?:source":\s*"exec|originator":\s*"codex_(?:exec|sdk\w*))"')
LOG_HEAD_BYTES = 2_000


class Codex(Host):
    name = "codex"
    title = "Codex"
    program = "codex"
    home_variable = "CODEX_HOME"
    servers_key = "mcp_servers"
    startup_wait_key = "mcp_optional_startup_grace_ms"
    notes = (gettext_noop("Codex skips a new or changed hook until you trust it: type /hooks in Codex."),)
    project_notes = (TRUST_THE_PROJECT,)
    rules_files = ("AGENTS.override.md", "AGENTS.md")
    events = (*Host.events, EventType("PostToolUse", Kind.TOOL, takes_context=True, matcher="Bash|apply_patch"))

    def locate_config(self, project: Path | None) -> ConfigPaths:
        root = project or Path.home()
        custom = None if project else self.read_custom_home()
        folder = custom or root / ".codex"
        return ConfigPaths(folder / "config.toml", folder / "hooks.json", root / ".agents/skills")

    def format_hook(self, words: list[str]) -> dict[str, Any]:
        return super().format_hook(words) | {"command": quoting.join(*words)}  # On Windows it uses cmd.

    def read_tool_use(self, fields: dict[str, Any]) -> ToolUse:
        """It has no tool for files. It reads them with the shell, and changes them with a patch."""
        command = get_text(fields, "tool_input", "command")
        if patched := PATCHED.findall(command):
            return ToolUse(changed=tuple(patched))
        if READS.match(command):
            return ToolUse(read=tuple(find_file_names(command)))
        output = get_text(fields, "tool_response")
        return ToolUse(error=output if FAILED.search(output) else "")

    def is_scripted(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        try:
            with Path(get_text(fields, "transcript_path")).open("rb") as log:
                return bool(SCRIPTED.search(log.readline(LOG_HEAD_BYTES)))
        except (OSError, ValueError):
            return False
