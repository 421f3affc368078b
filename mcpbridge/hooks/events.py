"""Each host's events in one form, and context in the form that each host reads."""

import json
from dataclasses import dataclass
from typing import IO, Any

from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.models import HookEvent

Kind = HookEvent.Kind
CLAUDE_EVENTS = {
    "SessionStart": (Kind.START, ""),
    "UserPromptSubmit": (Kind.PROMPT, "prompt"),
    "Stop": (Kind.ANSWER, "last_assistant_message"),
}


@dataclass(frozen=True)
class HostEvent:
    host: str
    name: str
    kind: HookEvent.Kind
    identity: str  # of its conversation, as an import of the log has it
    folder: str
    text: str
    takes_context: bool


@dataclass(frozen=True)
class Protocol:
    host: str
    events: dict[str, tuple[HookEvent.Kind, str]]  # by name: the kind, and the field that has the text
    takes_context: tuple[HookEvent.Kind, ...] = (Kind.START, Kind.PROMPT)

    def parse(self, fields: dict[str, Any]) -> HostEvent | None:
        """The event, or None if it is of no use. A subagent's prompts are another agent's words, not the user's."""
        name = str(fields.get("hook_event_name"))
        # Cursor also runs the hooks that it finds in Claude Code's settings.
        is_another_hosts = "cursor_version" in fields and self.host != "Cursor"
        if name not in self.events or fields.get("agent_id") or is_another_hosts:
            return None
        kind, text_field = self.events[name]
        session, folder, text = self.read_session(fields), self.read_folder(fields), fields.get(text_field) or ""
        if not (session and all(isinstance(value, str) for value in (session, folder, text))):
            raise AppError(f"The {name} event has no session id, or has a field of the wrong type.")
        identity = limits.storable(f"{self.host} {session}")
        return HostEvent(self.host, name, kind, identity, folder, limits.storable(text), kind in self.takes_context)

    def read_session(self, fields: dict[str, Any]) -> Any:
        return fields.get("session_id")

    def read_folder(self, fields: dict[str, Any]) -> Any:
        return fields.get("cwd") or ""

    def output(self, event: HostEvent, context: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}

    def notice(self, text: str) -> dict[str, Any]:
        """The output that shows the person a message."""
        return {"systemMessage": text}


class CursorProtocol(Protocol):
    def read_session(self, fields: dict[str, Any]) -> Any:
        return fields.get("conversation_id") or fields.get("session_id")

    def read_folder(self, fields: dict[str, Any]) -> Any:
        return next(iter(fields.get("workspace_roots") or ()), "")

    def output(self, event: HostEvent, context: str) -> dict[str, Any]:
        return {"additional_context": context}

    def notice(self, text: str) -> dict[str, Any]:
        return {"user_message": text}


PROTOCOLS = {
    "claude-code": Protocol("Claude Code", CLAUDE_EVENTS),
    "codex": Protocol("Codex", CLAUDE_EVENTS),
    "gemini": Protocol(
        "Gemini CLI",
        {
            "SessionStart": (Kind.START, ""),
            "BeforeAgent": (Kind.PROMPT, "prompt"),
            "AfterAgent": (Kind.ANSWER, "prompt_response"),
        },
    ),
    "cursor": CursorProtocol(
        "Cursor",
        {
            "sessionStart": (Kind.START, ""),
            "beforeSubmitPrompt": (Kind.PROMPT, "prompt"),
            "afterAgentResponse": (Kind.ANSWER, "text"),
        },
        takes_context=(Kind.START,),
    ),
}


def read_fields(stream: IO[bytes]) -> dict[str, Any]:
    if len(data := stream.read(limits.HOOK_EVENT_BYTES + 1)) > limits.HOOK_EVENT_BYTES:
        raise AppError("The event is over the limit of 5 MB.")
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise AppError("The event is not valid JSON.") from error
    if not isinstance(fields, dict):
        raise AppError("The event is not a JSON object.")
    return fields
