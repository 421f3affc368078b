"""What Xingxi is told of a host's event, and what it answers.

A report is made where the host runs. It holds no full path, no private text and no credential. Its paths are relative
to the repository.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from chat.capture.host_text import extract_user_words
from mcpbridge.hooks.client.withholding import Secrets
from mcpbridge.hosts.events import STARTS, HostEvent, Kind
from spaces.lib import clones, limits
from spaces.lib.masking import mask

MOST_PATHS = 50
# Of an error. Its cause is mostly at its start or at its end.
ERROR_START = 500
ERROR_END = 1_400


@dataclass(frozen=True)
class Report:
    host: str
    kind: Kind
    identity: str  # of its conversation, as an import of the log has it
    repository: str
    text: str  # Empty in a turn that is private. Of a tool call it is the error, which is never stored.
    captures: bool
    takes_context: bool
    at: datetime
    id: str = ""  # by which a turn that is sent again is known
    is_too_long: bool = False
    is_late: bool = False  # It has waited, and its session has gone on without it.
    is_owed_brief: bool = False  # Its session's start went unanswered.
    is_scripted: bool = False
    subagent: str = ""
    branch: str = ""
    paths: tuple[str, ...] = ()  # that a tool has used
    moves: dict[str, str] = field(default_factory=dict)  # each file's new path, or nothing if it is gone for all
    has_changed_files: bool = False
    shows_notices: bool = False
    rules: dict[str, str] = field(default_factory=dict)  # the repository's rules files, which are never stored
    loaded_rules: tuple[str, ...] = ()  # those of them that the host has given its agent

    @property
    def is_turn(self) -> bool:
        """Whether it holds something to store, and so must not be lost."""
        return self.captures and (self.kind in (Kind.PROMPT, Kind.ANSWER) or self.has_changed_files)

    @property
    def wants_brief(self) -> bool:
        return self.kind in STARTS or self.is_owed_brief

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"at": self.at.isoformat()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Fields that a later release has added are passed over."""
        known = {each.name: data[each.name] for each in fields(cls) if each.name in data}
        known.update(kind=Kind(data["kind"]), at=datetime.fromisoformat(data["at"]), paths=tuple(data.get("paths", ())))
        known.update(loaded_rules=tuple(data.get("loaded_rules", ())))
        return cls(**known)


@dataclass(frozen=True)
class Reply:
    context: str = ""
    is_stored: bool = True  # Otherwise the database was busy, and the turn must wait.
    has_brief: bool = False
    files: tuple[str, ...] = ()  # that the memories in the context name
    notice: str = ""  # for the person, and never for the model


def build_report(event: HostEvent, folder: Path, turn_id: str, at: datetime, *, captures: bool) -> Report | None:
    """Return an event's report, or None if there is nothing to store or to answer. `folder` keeps the marks."""
    secrets = Secrets(folder, event.identity)
    root = clones.find_root(event.folder)
    paths = _make_relative([*event.tool.changed, *event.tool.read], event.folder, root)
    if (text := _read_text(event, secrets, captures=captures)) is None and not paths:
        return None
    if root and event.kind != Kind.TOOL:
        clones.pin_name(root)
    text = text or ""
    is_too_long = len(text) > limits.MESSAGE  # It will not be stored, and a recall reads only its start.
    text = secrets.mask_turn(text[: limits.MESSAGE]) if text else ""
    return Report(
        host=event.host,
        kind=event.kind,
        identity=event.identity,
        repository=clones.identify_here(event.folder),
        text=text[: limits.QUERY if is_too_long else None],
        captures=captures,
        takes_context=event.type.takes_context,
        at=at,
        id="" if event.kind in STARTS else turn_id,
        is_too_long=is_too_long,
        is_scripted=event.is_scripted,
        subagent=event.subagent,
        branch=clones.read_branch(root) if root else "",
        paths=paths,
        # What a private prompt had changed would give it away.
        has_changed_files=bool(event.tool.changed and paths) and not secrets.private.is_set(),
    )


def _read_text(event: HostEvent, secrets: Secrets, *, captures: bool) -> str | None:
    if event.kind in STARTS:
        return ""
    if event.kind == Kind.DECISION:
        return event.text
    if event.kind == Kind.PROMPT and (words := extract_user_words(event.text)):
        return secrets.strip_prompt(words)
    if event.kind == Kind.ANSWER and captures and (words := event.text.strip()):
        return secrets.strip_answer(words)
    if error := mask(limits.make_storable(event.tool.error[-limits.MESSAGE :])):
        return f"{error[:ERROR_START]}\n{error[ERROR_START:][-ERROR_END:]}"
    return None


def _make_relative(given: list[str], folder: str, root: Path | None) -> tuple[str, ...]:
    """Return the paths that lie in the repository, from its top."""
    paths = []
    for each in given[:MOST_PATHS]:
        with suppress(OSError, ValueError, RuntimeError):
            paths.append(Path(folder, each).resolve().relative_to((root or Path(folder)).resolve()).as_posix())
    return tuple(limits.make_storable(path) for path in dict.fromkeys(paths) if len(path) <= limits.REFERENCE)
