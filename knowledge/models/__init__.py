from knowledge.models.experience import AgentRecall, Feedback, Flag, MemoryFile, ServedMemory, Usage
from knowledge.models.memory import Memory, Relation, WikiLink
from knowledge.models.source import Source

__all__ = [
    "AgentRecall",
    "Feedback",
    "Flag",
    "Memory",
    "MemoryFile",
    "Relation",
    "ServedMemory",
    "Source",
    "Usage",
    "WikiLink",
]
