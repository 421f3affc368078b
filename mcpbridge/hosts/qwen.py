from pathlib import Path
from typing import Any

from mcpbridge.hosts.base import ConfigPaths, get_text
from mcpbridge.hosts.events import EventType, Kind
from mcpbridge.hosts.gemini import Gemini
from spaces.lib import quoting


class Qwen(Gemini):
    """It began as a fork of Gemini CLI, whose settings and tools it has kept. Its events are Claude Code's."""

    name = "qwen"
    title = "Qwen Code"
    program = "qwen"
    home_variable = "QWEN_HOME"
    project_notes = ()
    events = (
        # It drops what a start's hook says, so the brief comes with the next prompt.
        EventType("SessionStart", Kind.START),
        EventType("UserPromptSubmit", Kind.PROMPT, "prompt", takes_context=True),
        EventType("Stop", Kind.ANSWER, "last_assistant_message"),
        EventType("PostToolUse", Kind.TOOL, takes_context=True, matcher="read_file|write_file|edit|run_shell_command"),
        EventType("PostToolUseFailure", Kind.TOOL, takes_context=True, matcher="run_shell_command"),
    )
    rules_files = ("QWEN.md", "AGENTS.md")
    editing_tools = ("write_file", "edit")
    notice_kinds = fault_kinds = (Kind.ANSWER,)
    always_sends_start = False

    def locate_config(self, project: Path | None) -> ConfigPaths:
        folder = project / ".qwen" if project else self.read_custom_home() or Path.home() / ".qwen"
        return ConfigPaths(folder / "settings.json", folder / "settings.json", folder / "skills")

    def format_hook(self, words: list[str]) -> dict[str, Any]:
        return super().format_hook(words) | ({"shell": "powershell"} if quoting.IS_WINDOWS else {})

    def read_error(self, fields: dict[str, Any]) -> str:
        return get_text(fields, "error") or super().read_error(fields)
