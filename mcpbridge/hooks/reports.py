"""What Xingxi is told of a host's event. It is made where the host runs, and holds no path and no private text."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.utils import timezone

from chat.capture.host_text import extract_user_words
from chat.capture.private_words import fingerprint_private_words, remove_echoes
from mcpbridge.hooks.marks import SessionMark
from mcpbridge.hosts.events import HostEvent
from spaces.lib import clones, limits
from spaces.lib.private_text import strip_private
from spaces.models import HookEvent

Kind = HookEvent.Kind
WHOLLY_PRIVATE = "*"


@dataclass(frozen=True)
class Report:
    host: str
    kind: HookEvent.Kind
    identity: str  # of its conversation, as an import of the log has it
    repository: str
    text: str  # Empty in a turn that is private.
    captures: bool
    takes_context: bool
    is_too_long: bool = False
    at: datetime = field(default_factory=timezone.now)
    id: str = ""  # by which one that is sent again is known
    is_late: bool = False  # It has waited, and its session has gone on without it.


def build_report(event: HostEvent, state_folder: Path, *, captures: bool) -> Report | None:
    """Return an event's report, or None for a turn with no words of its own."""
    whole = extract_user_words(event.text) if event.type.kind == Kind.PROMPT else event.text.strip()
    if event.type.kind != Kind.START and not whole:
        return None
    text = _public_text(event, whole, state_folder)
    return Report(
        host=event.host,
        kind=event.type.kind,
        identity=event.identity,
        repository=clones.identify_here(event.folder),
        text=text,
        captures=captures,
        takes_context=event.type.takes_context,
        is_too_long=len(text) > limits.MESSAGE,
    )


def _public_text(event: HostEvent, whole: str, state_folder: Path) -> str:
    """An answer would give its prompt's private text away, so such a prompt leaves a mark for its answer."""
    text = strip_private(whole)
    mark = SessionMark(state_folder, "private", event.identity)
    if event.type.kind != Kind.PROMPT:
        private = mark.read()
        return "" if private == WHOLLY_PRIVATE else remove_echoes(text, set(private.split()))
    if not text:
        mark.set(WHOLLY_PRIVATE)
    elif words := fingerprint_private_words(whole):
        mark.set(" ".join(words))
    else:
        mark.clear()
    return text
