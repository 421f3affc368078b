"""What parsers yield."""

from dataclasses import dataclass

from chat.history import Conversation
from knowledge.documents import Document
from knowledge.entities import Entity, Link


@dataclass(frozen=True)
class Skip:
    """A part of a file that was left out."""

    part: str
    reason: str


Item = Document | Conversation | Entity | Link | Skip
