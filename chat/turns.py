"""A conversation as a file gives it, before it is stored."""

from dataclasses import dataclass, field
from datetime import datetime

from knowledge.sources.documents import Document


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    role: str
    text: str
    at: datetime
    is_from_host: bool = False
    has_own_id: bool = True  # or else its id is only its position
    has_unique_id: bool = False  # so that a fork's copy is known by it, whatever time that has


@dataclass(frozen=True)
class Conversation:
    identity: str  # its format and original id
    title: str
    turns: list[Turn]
    repository: str = ""  # a git URL or a working folder, as the log gives it
    is_host_log: bool = False  # an agent host wrote it, so a hook may have stored its turns, and a fork may repeat them
    is_scripted: bool = False
    branch: str = ""
    changed_files: tuple[str, ...] = ()  # relative to its repository
    left_out: frozenset[str] = frozenset()  # the ids of what the file holds, but must not be stored as a turn
    attachments: list[Document] = field(default_factory=list)  # those whose text the file holds
    uploads: dict[str, str] = field(default_factory=dict)  # the names of those that lie beside it, by their ids
