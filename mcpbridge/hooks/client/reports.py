"""What Xingxi is told of a host's event, and what it answers.

A report is made where the host runs. It holds no full path, no private text and no credential.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from chat.capture.host_text import extract_user_words
from mcpbridge.hooks.client import marks
from mcpbridge.hooks.client.marks import SessionMark
from mcpbridge.hosts.events import HostEvent, Kind
from spaces.lib import clones, limits
from spaces.lib.masking import mask
from spaces.lib.private_text import find_private, strip_private


@dataclass(frozen=True)
class Report:
    host: str
    kind: Kind
    identity: str  # of its conversation, as an import of the log has it
    repository: str
    text: str  # Empty in a turn that is private.
    captures: bool
    takes_context: bool
    at: datetime
    id: str = ""  # by which a turn that is sent again is known
    is_too_long: bool = False
    is_late: bool = False  # It has waited, and its session has gone on without it.
    is_owed_brief: bool = False  # Its session's start went unanswered.

    @property
    def is_turn(self) -> bool:
        return self.captures and self.kind in (Kind.PROMPT, Kind.ANSWER)

    @property
    def wants_brief(self) -> bool:
        return self.kind == Kind.START or self.is_owed_brief

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"at": self.at.isoformat()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Fields that a later release has added are passed over."""
        known = {field.name: data[field.name] for field in fields(cls) if field.name in data}
        known.update(kind=Kind(data["kind"]), at=datetime.fromisoformat(data["at"]))
        return cls(**known)


@dataclass(frozen=True)
class Reply:
    context: str = ""
    is_stored: bool = True  # Otherwise the database was busy, and the turn must wait.
    has_brief: bool = False


def build_report(event: HostEvent, folder: Path, turn_id: str, at: datetime, *, captures: bool) -> Report | None:
    """Return an event's report, or None if there is nothing to store or to answer. `folder` keeps the marks."""
    kind = event.type.kind
    text = ""
    if kind == Kind.START:
        marks.prune(folder)
    elif kind == Kind.PROMPT and (words := extract_user_words(event.text)):
        text = _strip_prompt(words, SessionMark(folder, "private", event.identity))
    elif kind == Kind.ANSWER and captures and (words := event.text.strip()):
        text = _strip_answer(words, SessionMark(folder, "private", event.identity))
    else:
        return None
    is_too_long = len(text) > limits.MESSAGE  # It will not be stored, and a recall reads only its start.
    return Report(
        host=event.host,
        kind=kind,
        identity=event.identity,
        repository=clones.identify_here(event.folder),
        text=mask(text[: limits.MESSAGE])[: limits.QUERY if is_too_long else None],
        captures=captures,
        takes_context=event.type.takes_context,
        at=at,
        id="" if kind == Kind.START else turn_id,
        is_too_long=is_too_long,
    )


def _strip_prompt(prompt: str, mark: SessionMark) -> str:
    """Return a prompt's public part. A private part leaves a mark, since the answer could give it away.

    An empty mark withholds the whole answer, so one that a full disk has cut short errs on the safe side.
    """
    public = strip_private(prompt)
    with suppress(OSError):  # See `_strip_answer`.
        if not public:
            mark.set()
        elif find_private(prompt):
            from chat.capture.private_words import fingerprint_private_words  # Its stemmer is seldom needed.

            mark.set(" ".join(fingerprint_private_words(prompt)) or "-")
        else:
            mark.clear()
    return public


def _strip_answer(answer: str, mark: SessionMark) -> str:
    """Return what may be stored of an answer. That is nothing where its prompt could not have left a mark."""
    private_words = mark.read()
    if private_words == "" or not mark.is_writable():
        return ""
    if private_words is None:
        return strip_private(answer)
    from chat.capture.private_words import remove_echoes

    return remove_echoes(strip_private(answer), set(private_words.split()))
