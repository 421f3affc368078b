from knowledge.models.memory import Memory, Relation, WikiLink
from knowledge.models.source import Source

__all__ = ["Memory", "Relation", "Source", "WikiLink"]
