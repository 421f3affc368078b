from chat.models.reply import Reference, Reply
from chat.models.session import Message, Role, Session
from chat.models.summary import Summary, SummaryItem

__all__ = ["Message", "Reference", "Reply", "Role", "Session", "Summary", "SummaryItem"]
