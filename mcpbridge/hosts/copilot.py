import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcpbridge.hosts.base import TRUST_THE_PROJECT, ConfigPaths, Host, get_text
from mcpbridge.hosts.events import EventType, HostEvent, Kind

FAILED = re.compile(r"exit code [1-9]\d*>\s*\Z")
TOOLS = "view|create|edit|str_replace_editor|bash|powershell"
LOG_TAIL_BYTES = 2_000_000
LOG_WAITS = 20
LOG_PAUSE_SECONDS = 0.05


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    program = "copilot"
    home_variable = "COPILOT_HOME"
    groups_hooks = False
    hooks_version = 1
    project_notes = (TRUST_THE_PROJECT,)
    events = (*Host.events, EventType("PostToolUse", Kind.TOOL, takes_context=True, matcher=TOOLS))
    editing_tools = ("Edit", "Write")
    rules_files = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")

    def locate_config(self, project: Path | None) -> ConfigPaths:
        if project:
            folder = project / ".github"
            return ConfigPaths(folder / "mcp.json", folder / "hooks/xingxi.json", project / ".agents/skills")
        folder = self.read_custom_home() or Path.home() / ".copilot"
        return ConfigPaths(folder / "mcp-config.json", folder / "hooks/xingxi.json", Path.home() / ".agents/skills")

    def format_server(self, entry: dict[str, Any]) -> dict[str, Any]:
        return {"type": "local", **entry, "tools": ["*"]}

    def is_own_event(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        # VS Code runs these hooks too, and names a log in every event.
        return bool(variables.get("COPILOT_CLI")) or {"transcript_path", "hookEventName"}.isdisjoint(fields)

    def read_event_name(self, fields: dict[str, Any]) -> Any:
        return fields.get("hook_event_name") or ("SubagentStart" if "agentName" in fields else None)

    def read_session_id(self, fields: dict[str, Any]) -> Any:
        return fields.get("parent_agent_id") or fields.get("session_id") or fields.get("sessionId")

    def read_text(self, fields: dict[str, Any], event_type: EventType) -> Any:
        if event_type.kind == Kind.ANSWER:
            return _read_answer(Path(get_text(fields, "transcript_path")), get_text(fields, "timestamp"))
        return super().read_text(fields, event_type)

    def read_error(self, fields: dict[str, Any]) -> str:
        output = get_text(fields, "tool_result", "text_result_for_llm")
        return output if fields.get("tool_name") == "Bash" and FAILED.search(output) else ""

    def format_output(self, event: HostEvent, context: str, notice: str) -> str:
        """A line of progress is the one thing that it shows the person and not the model."""
        progress = [json.dumps({"type": "progress", "message": notice})] if notice else []
        return "\n".join([*progress, super().format_output(event, context, "")]).strip()

    def format_context(self, event: HostEvent, context: str) -> dict[str, Any]:
        return {"additionalContext": context}


def _read_answer(log: Path, stopped_at: str) -> str:
    """Return a turn's closing answer, which only the log has. Until that has caught up, it ends with an earlier one."""
    with suppress(OSError, ValueError):
        for _wait in range(LOG_WAITS):
            events = _read_tail(log)
            if any(get_text(each, "timestamp") >= stopped_at for each in events):
                own = [each for each in events if "agentId" not in each]
                said = [each for each in own if each.get("type") in ("user.message", "assistant.message")]
                return get_text(said[-1], "data", "content") if said and said[-1]["type"] != "user.message" else ""
            time.sleep(LOG_PAUSE_SECONDS)
    return ""


def _read_tail(log: Path) -> list[dict[str, Any]]:
    with log.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - LOG_TAIL_BYTES, 0))
        lines = file.readlines()
    events = []
    for line in lines:
        with suppress(ValueError, RecursionError):  # The first may be cut, and the last unfinished.
            events.append(json.loads(line))
    return [each for each in events if isinstance(each, dict)]
