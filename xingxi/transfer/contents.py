"""A whole space apart from any file or database: what a reader gives, and the writer takes.

Its values are in our vocabulary. Its ids, quotes and lengths are as the file had them, and the writer checks those.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from spaces.lib import limits
from spaces.lib.lookup import as_uuid
from xingxi.transfer.spacefile.reader import SpaceFile


@dataclass(frozen=True)
class Note:
    """Something that did not come over as it was."""

    item: str
    reason: str


def label(kind: str, key: str, text: str = "") -> str:
    """How a note names an item."""
    return limits.make_storable(f"{kind} {key}" + (f" “{limits.shorten(text, 40)}”" if text else ""))


@dataclass(frozen=True)
class Evidence:
    id: str  # of a source or a message
    quote: str


@dataclass(frozen=True)
class Revision:
    number: int
    title: str
    body: str
    at: datetime
    kind: str = ""
    status: str = ""


@dataclass(frozen=True)
class Message:
    id: str
    role: str
    body: str
    client_id: str
    at: datetime
    is_searchable: bool


@dataclass(frozen=True)
class SummaryItem:
    id: str
    position: int
    role: str
    revisions: list[Revision]  # oldest first
    evidence: list[Evidence]


@dataclass(frozen=True)
class Summary:
    id: str
    status: str
    revision: int
    at: datetime
    message_ids: list[str]
    items: list[SummaryItem]


@dataclass(frozen=True)
class Session:
    id: str
    title: str
    binding: str
    recall_enabled: bool
    at: datetime
    messages: list[Message]
    summaries: list[Summary]


@dataclass(frozen=True)
class Source:
    id: str
    title: str
    body: str
    channel: str
    origin: str
    at: datetime
    sections: list[dict[str, Any]] = field(default_factory=list)
    session_id: str = ""  # of the conversation that it was saved from


@dataclass(frozen=True)
class Memory:
    id: str
    at: datetime
    revisions: list[Revision]  # oldest first
    evidence: list[Evidence]


@dataclass(frozen=True)
class Relation:
    id: str
    source_id: str
    target_id: str
    label: str


@dataclass(frozen=True)
class Change:
    id: str
    kind: str
    status: str
    title: str
    body: str
    target_id: str  # of a memory, a message or a summary item
    target_revision: int
    evidence: Evidence | None  # None if it was deleted
    effective_at: datetime
    at: datetime
    decided_at: datetime


@dataclass(frozen=True)
class Space:
    id: str
    name: str
    kind: str
    description: str
    persona: str
    chat_recall: bool
    at: datetime
    sessions: list[Session]
    sources: list[Source]
    memories: list[Memory]
    relations: list[Relation]
    changes: list[Change]  # in the order in which they were written
    notes: list[Note]

    @property
    def uuid(self) -> UUID:
        """Its id here. One that is no UUID always gives the same one, so that a second import knows the space."""
        return as_uuid(self.id) or uuid5(NAMESPACE_OID, self.id)


@dataclass(frozen=True)
class Contents:
    spaces: Sequence[Space | SpaceFile]
    notes: list[Note]  # on what belongs to no space
