"""What Xingxi must know of a host. The defaults are the conventions that most hosts share."""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcpbridge.hosts.events import EventType, HostEvent, Kind, ToolUse
from spaces.lib import limits, quoting
from spaces.lib.errors import AppError

HOOK_SECONDS = 10
PATH_ARGUMENTS = ("file_path", "notebook_path", "absolute_path", "path", "filePath")


def get_text(fields: Any, *names: str) -> str:
    """Return the string at a path of keys in an event, or nothing if the event has another shape."""
    for name in names:
        fields = fields.get(name) if isinstance(fields, dict) else None
    return fields if isinstance(fields, str) else ""


def gettext_noop(message: str) -> str:
    """Mark a note for translation, as Django's function of this name does. A hook loads this without Django."""
    return message


def locate_application_data() -> Path:
    """Return the folder in which desktop programs keep their settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    variable, default = ("APPDATA", "AppData/Roaming") if quoting.IS_WINDOWS else ("XDG_CONFIG_HOME", ".config")
    return Path(os.environ.get(variable) or Path.home() / default)


TRUST_THE_PROJECT = gettext_noop("A project's settings are read only once you trust its folder in the agent.")


@dataclass(frozen=True)
class ConfigPaths:
    servers: Path
    hooks: Path  # A connection is known by it, so a host without hooks gives its `servers` again.
    skills: Path | None


class Host:
    name: str  # on the command line
    title: str  # Stored in each conversation's import key, so it can never change.
    program = ""  # Its command, by which it is found on this computer.
    home_variable = ""  # The environment variable that moves the user's configuration.
    servers_key = "mcpServers"
    startup_wait_key = ""  # The setting for how long the first turn waits for a server.
    has_projects = True  # Whether a project can have a configuration of its own.
    groups_hooks = True
    hooks_version: int | None = None
    notes: tuple[str, ...] = ()
    project_notes: tuple[str, ...] = ()
    events: tuple[EventType, ...] = (
        EventType("SessionStart", Kind.START, takes_context=True),
        EventType("UserPromptSubmit", Kind.PROMPT, "prompt", takes_context=True),
        EventType("Stop", Kind.ANSWER, "last_assistant_message"),
        EventType("SubagentStart", Kind.SUBAGENT, takes_context=True),
    )
    editing_tools: tuple[str, ...] = ()
    rules_files: tuple[str, ...] = ("AGENTS.md",)  # globs, from a repository's top
    # The events at which it shows a message to the person alone, while their prompt goes on to the model.
    notice_kinds: tuple[Kind, ...] = (Kind.START, Kind.RESUME, Kind.PROMPT, Kind.ANSWER)
    fault_kinds: tuple[Kind, ...] = (Kind.START, Kind.RESUME, Kind.PROMPT)  # at which it is told of a lasting fault
    always_sends_start = True

    # Its configuration, which `connect` writes.

    def locate_config(self, project: Path | None) -> ConfigPaths:
        """Return where a project's configuration is kept or, with no project, the user's."""
        raise NotImplementedError

    def is_installed(self) -> bool:
        servers = self.locate_config(None).servers
        has_folder = servers.parent != Path.home() and servers.parent.is_dir()
        return has_folder or servers.exists() or bool(self.program and shutil.which(self.program))

    def list_hooked_events(self, *, captures: bool) -> list[EventType]:
        return [each for each in self.events if each.is_connected and (each.takes_context or captures)]

    def lacks_hooks(self, hooked: set[str], *, captures: bool) -> bool:
        """Whether a connection with hooks for these events was made before some of today's."""
        return bool(hooked) and any(each.name not in hooked for each in self.list_hooked_events(captures=captures))

    def read_custom_home(self) -> Path | None:
        folder = os.environ.get(self.home_variable)
        return Path(folder).expanduser().absolute() if folder else None

    def format_server(self, entry: dict[str, Any]) -> dict[str, Any]:
        return entry

    def format_hook(self, words: list[str]) -> dict[str, Any]:
        return {"type": "command", "command": quoting.join_for_host(*words), "timeout": HOOK_SECONDS}

    def format_plugin(self, words: list[str]) -> str:
        """Return the whole of its hooks' file, if it takes a program in place of a list of hooks."""
        return ""

    # Its events, which `hook` reads and answers.

    def parse_event(self, fields: dict[str, Any], variables: dict[str, str]) -> HostEvent | None:
        """Return the event that a hook was given, or None if it is of no use."""
        event_type = next((each for each in self.events if each.name == self.read_event_name(fields)), None)
        if not event_type or not self.is_own_event(fields, variables):
            return None
        subagent = str(fields.get("agent_id") or "")
        if subagent and event_type.kind not in (Kind.SUBAGENT, Kind.TOOL):
            return None  # Its prompts are another agent's words, not the user's.
        session = self.read_session_id(fields)
        folder = self.read_folder(fields)
        text = self.read_text(fields, event_type)
        if not (session and all(isinstance(value, str) for value in (session, folder, text))):
            raise AppError(f"The {event_type.name} event has no session id, or has a field of the wrong type.")
        is_resumed = event_type.kind == Kind.START and fields.get("source") == "resume"
        return HostEvent(
            host=self.title,
            type=event_type,
            kind=Kind.RESUME if is_resumed else event_type.kind,
            identity=limits.make_storable(f"{self.title} {session}"),
            folder=folder,
            text=limits.make_storable(text),
            subagent=limits.make_storable(subagent)[: limits.LABEL],
            tool=self.read_tool_use(fields) if event_type.kind == Kind.TOOL else ToolUse(),
            is_scripted=self.is_scripted(fields, variables),
        )

    def read_tool_use(self, fields: dict[str, Any]) -> ToolUse:
        if error := self.read_error(fields):
            return ToolUse(error=error)
        named = (get_text(fields, "tool_input", name) for name in PATH_ARGUMENTS)
        paths = tuple(filter(None, named))
        has_changed = fields.get("tool_name") in self.editing_tools and self.read_event_name(fields) != "PreToolUse"
        return ToolUse(changed=paths) if has_changed else ToolUse(read=paths)

    def read_error(self, fields: dict[str, Any]) -> str:
        """Return what a tool call said if it failed, or else nothing."""
        return ""

    def always_loads(self, rules_file: str, text: str) -> bool:
        """Whether the host itself gives its agent what one of its `rules_files` says."""
        return True

    def is_scripted(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        return False

    def is_own_event(self, fields: dict[str, Any], variables: dict[str, str]) -> bool:
        """Several hosts also run the hooks that they find in another's settings."""
        return "cursor_version" not in fields

    def read_event_name(self, fields: dict[str, Any]) -> Any:
        return fields.get("hook_event_name")

    def read_text(self, fields: dict[str, Any], event_type: EventType) -> Any:
        return fields.get(event_type.text_field) or ""

    def read_session_id(self, fields: dict[str, Any]) -> Any:
        return fields.get("session_id")

    def read_folder(self, fields: dict[str, Any]) -> Any:
        return fields.get("cwd") or ""

    def format_output(self, event: HostEvent, context: str, notice: str) -> str:
        output = (self.format_context(event, context) if context else {}) | (
            self.format_notice(notice) if notice else {}
        )
        return json.dumps(output) if output else ""

    def format_context(self, event: HostEvent, context: str) -> dict[str, Any]:
        """Return the output that adds text to the agent's context."""
        return {"hookSpecificOutput": {"hookEventName": event.type.name, "additionalContext": context}}

    def format_held_prompt(self, notice: str) -> dict[str, Any]:
        """Return the output that keeps a prompt from the model, and tells the person what became of it."""
        return {"decision": "block", "reason": notice}

    def format_notice(self, text: str) -> dict[str, Any]:
        """Return the output that shows the person a message."""
        return {"systemMessage": text}
