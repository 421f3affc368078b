from knowledge.models.experience import (
    AgentRecall,
    Feedback,
    Flag,
    FlagReport,
    MemoryFile,
    ServedMemory,
    ServedRecord,
    Usage,
)
from knowledge.models.ledger import Assignment, CompiledRange
from knowledge.models.memory import DeletedNumber, Draft, Memory, Merge, Relation, WikiLink
from knowledge.models.note import NoteLink, SourceName
from knowledge.models.source import Source
from knowledge.models.star import NoteStar, Star
from knowledge.models.suggestion import Suggestion

__all__ = [
    "AgentRecall",
    "Assignment",
    "CompiledRange",
    "DeletedNumber",
    "Draft",
    "Feedback",
    "Flag",
    "FlagReport",
    "Memory",
    "MemoryFile",
    "Merge",
    "NoteLink",
    "NoteStar",
    "Relation",
    "ServedMemory",
    "ServedRecord",
    "Source",
    "SourceName",
    "Star",
    "Suggestion",
    "Usage",
    "WikiLink",
]
