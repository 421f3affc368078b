from pathlib import Path
from typing import Any

from mcpbridge.hosts.base import HOOK_SECONDS, ConfigPaths, Host, gettext_noop
from mcpbridge.hosts.events import EventType, HostEvent, Kind
from spaces.lib import quoting


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    program = "cursor"
    groups_hooks = False
    hooks_version = 1
    notes = (
        gettext_noop("Cursor cannot add context to a prompt. It gets the brief as a session starts, and the tools."),
    )
    events = (
        EventType("sessionStart", Kind.START, takes_context=True),
        EventType("beforeSubmitPrompt", Kind.PROMPT, "prompt"),
        EventType("afterAgentResponse", Kind.ANSWER, "text"),
        EventType("postToolUse", Kind.TOOL, takes_context=True, matcher="Read|Write"),
    )
    editing_tools = ("Write",)
    rules_files = ("AGENTS.md", ".cursorrules", ".cursor/rules/**/*.mdc")
    notice_kinds = ()

    def locate_config(self, project: Path | None) -> ConfigPaths:
        folder = (project or Path.home()) / ".cursor"
        return ConfigPaths(folder / "mcp.json", folder / "hooks.json", folder / "skills")

    def format_hook(self, words: list[str]) -> dict[str, Any]:
        return {"command": quoting.join(*words), "timeout": HOOK_SECONDS}

    def is_own_event(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        return True

    def read_session_id(self, fields: dict[str, Any]) -> Any:
        return fields.get("conversation_id") or fields.get("session_id")

    def read_folder(self, fields: dict[str, Any]) -> Any:
        return next(iter(fields.get("workspace_roots") or ()), "")

    def format_context(self, event: HostEvent, context: str) -> dict[str, Any]:
        return {"additional_context": context}

    def always_loads(self, rules_file: str, text: str) -> bool:
        return not rules_file.endswith(".mdc") or "alwaysApply: true" in text

    def format_held_prompt(self, notice: str) -> dict[str, Any]:
        return {"continue": False, "user_message": notice}

    def format_notice(self, text: str) -> dict[str, Any]:
        return {"user_message": text}
