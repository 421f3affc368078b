"""A hook's event, in the one form to which every host's is parsed."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from spaces.lib import limits
from spaces.lib.errors import AppError


class Kind(StrEnum):
    """What happened in a session. `HookEvent.Kind` has the labels."""

    START = "start"
    PROMPT = "prompt"
    ANSWER = "answer"


@dataclass(frozen=True)
class EventType:
    """An event that a host has, and that Xingxi hooks."""

    name: str
    kind: Kind
    text_field: str = ""
    takes_context: bool = False  # An event that takes none is hooked only to record its turn.


@dataclass(frozen=True)
class HostEvent:
    host: str
    type: EventType
    identity: str  # of its conversation, as an import of the log has it
    folder: str
    text: str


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
