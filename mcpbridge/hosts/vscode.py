from pathlib import Path
from typing import Any

from mcpbridge.hosts.base import TRUST_THE_PROJECT, ConfigPaths, Host, gettext_noop, locate_application_data
from mcpbridge.hosts.events import EventType, Kind


class VSCode(Host):
    name = "vscode"
    title = "VS Code"
    program = "code"
    servers_key = "servers"
    groups_hooks = False
    hooks_version = 1  # for Copilot CLI, which reads the same folders
    notes = (gettext_noop("VS Code cannot add context to a prompt, and tells hooks of no answer."),)
    project_notes = (TRUST_THE_PROJECT,)
    events = (
        EventType("SessionStart", Kind.START, takes_context=True),
        EventType("UserPromptSubmit", Kind.PROMPT, "prompt"),
        EventType("SubagentStart", Kind.SUBAGENT, takes_context=True),
        EventType("PostToolUse", Kind.TOOL, takes_context=True),
    )
    editing_tools = ("create_file", "replace_string_in_file", "insert_edit_into_file")
    rules_files = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")

    def locate_config(self, project: Path | None) -> ConfigPaths:
        servers = project / ".vscode" if project else locate_application_data() / "Code/User"
        hooks = project / ".github/hooks" if project else Path.home() / ".copilot/hooks"
        return ConfigPaths(
            servers / "mcp.json", hooks / "xingxi-vscode.json", (project or Path.home()) / ".agents/skills"
        )

    def format_server(self, entry: dict[str, Any]) -> dict[str, Any]:
        return {"type": "stdio", **entry}

    def is_own_event(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        return not variables.get("COPILOT_CLI")

    def read_event_name(self, fields: dict[str, Any]) -> Any:
        return fields.get("hook_event_name") or fields.get("hookEventName")  # Its docs have both spellings.

    def read_session_id(self, fields: dict[str, Any]) -> Any:
        return fields.get("session_id") or fields.get("sessionId")

    def format_held_prompt(self, notice: str) -> dict[str, Any]:
        return {"continue": False, "stopReason": notice}
