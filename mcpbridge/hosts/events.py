"""A hook's event, in the one form to which every host's is parsed."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from spaces.lib import limits
from spaces.lib.errors import AppError


class Kind(StrEnum):
    """What happened in a session. `HookEvent.Kind` has labels for those that are logged."""

    START = "start"  # also after a compaction, when the agent has forgotten what it was given
    RESUME = "resume"
    SUBAGENT = "subagent"
    PROMPT = "prompt"
    ANSWER = "answer"
    TOOL = "tool"
    DECISION = "decision"  # a prompt that is only "keep" or "drop" with a code
    MOVED = "moved"  # Not a host's event: the hook has found that files which memories name are renamed or gone.


STARTS = (Kind.START, Kind.RESUME, Kind.SUBAGENT)


@dataclass(frozen=True)
class EventType:
    """An event that a host has, and that Xingxi hooks."""

    name: str
    kind: Kind
    text_field: str = ""
    takes_context: bool = False  # An event that takes none is hooked only to record its turn.
    matcher: str = ""  # the tools for which it is hooked
    is_connected: bool = True  # Otherwise it is understood, but `connect` does not hook it.


@dataclass(frozen=True)
class ToolUse:
    """What a tool call did. Paths are as the host gave them."""

    read: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class HostEvent:
    host: str
    type: EventType
    kind: Kind
    identity: str  # of its conversation, as an import of the log has it
    folder: str
    text: str
    subagent: str = ""
    tool: ToolUse = ToolUse()
    is_scripted: bool = False  # A program, and not a person, gives the prompts.


def read_fields(data: bytes) -> dict[str, Any]:
    """Read the JSON object that a host writes to a hook's stdin."""
    if len(data) > limits.HOOK_EVENT_BYTES:
        raise AppError("The event is over the limit of 5 MB.")
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise AppError("The event is not valid JSON.") from error
    if not isinstance(fields, dict):
        raise AppError("The event is not a JSON object.")
    return fields
