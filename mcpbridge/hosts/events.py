"""A hook's event, in the one form to which every host's is parsed."""

import json
from dataclasses import dataclass
from typing import IO, Any

from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.models import HookEvent

Kind = HookEvent.Kind


@dataclass(frozen=True)
class EventType:
    """An event that a host has, and that Xingxi hooks."""

    name: str
    kind: HookEvent.Kind
    text_field: str = ""
    takes_context: bool = False  # An event that takes none is hooked only to record its turn.


@dataclass(frozen=True)
class HostEvent:
    host: str
    type: EventType
    identity: str  # of its conversation, as an import of the log has it
    folder: str
    text: str


def read_fields(stream: IO[bytes]) -> dict[str, Any]:
    """Read the JSON object that a host writes to a hook's stdin."""
    data = stream.read(limits.HOOK_EVENT_BYTES + 1)
    if len(data) > limits.HOOK_EVENT_BYTES:
        raise AppError("The event is over the limit of 5 MB.")
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise AppError("The event is not valid JSON.") from error
    if not isinstance(fields, dict):
        raise AppError("The event is not a JSON object.")
    return fields
