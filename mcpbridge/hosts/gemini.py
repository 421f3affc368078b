import re
from pathlib import Path
from typing import Any

from mcpbridge.hosts.base import HOOK_SECONDS, TRUST_THE_PROJECT, ConfigPaths, Host, get_text
from mcpbridge.hosts.events import EventType, Kind
from spaces.lib import quoting


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    program = "gemini"
    home_variable = "GEMINI_CLI_HOME"
    project_notes: tuple[str, ...] = (TRUST_THE_PROJECT,)
    events: tuple[EventType, ...] = (
        EventType("SessionStart", Kind.START, takes_context=True),
        EventType("BeforeAgent", Kind.PROMPT, "prompt", takes_context=True),
        EventType("AfterAgent", Kind.ANSWER, "prompt_response"),
        EventType("AfterTool", Kind.TOOL, takes_context=True, matcher="read_file|write_file|replace|run_shell_command"),
    )
    rules_files: tuple[str, ...] = ("GEMINI.md",)
    editing_tools: tuple[str, ...] = ("write_file", "replace")

    def locate_config(self, project: Path | None) -> ConfigPaths:
        root = project or self.read_custom_home() or Path.home()
        settings = root / ".gemini/settings.json"
        return ConfigPaths(settings, settings, root / ".agents/skills")

    def format_server(self, entry: dict[str, Any]) -> dict[str, Any]:
        variables = [f"{name}={value}" for name, value in entry.get("env", {}).items()]
        line = _join_hiding_variables(["exec", "env", *variables, entry["command"], *entry["args"]])
        needs_shell = "$" in line and not quoting.IS_WINDOWS
        return {"command": "/bin/sh", "args": ["-c", line]} if needs_shell else entry

    def format_hook(self, words: list[str]) -> dict[str, Any]:
        line = _join_hiding_variables(words)
        return {"name": "xingxi", "type": "command", "command": line, "timeout": HOOK_SECONDS * 1000}

    def format_held_prompt(self, notice: str) -> dict[str, Any]:
        return {"decision": "deny", "reason": notice}

    def is_scripted(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        """Only under `-p` does it put the brief in front of the prompt."""
        return get_text(fields, "prompt").startswith("<hook_context>")

    def read_error(self, fields: dict[str, Any]) -> str:
        output = get_text(fields, "tool_response", "llmContent")
        has_failed = fields.get("tool_name") == "run_shell_command" and re.search(
            r"^Exit Code: [1-9]", output, re.MULTILINE
        )
        return output if has_failed else get_text(fields, "tool_response", "error", "message")


def _join_hiding_variables(words: list[str]) -> str:
    """Gemini expands $NAME anywhere in its settings. Closing a shell's quotes after the $ hides the name."""
    line = quoting.join_for_host(*words)
    return line if quoting.IS_WINDOWS else line.replace("$", "$''")
