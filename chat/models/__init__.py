from chat.models.capture import Pause, SeenTurn
from chat.models.reply import Reference, Reply
from chat.models.session import Message, Role, Session
from chat.models.summary import Summary, SummaryItem
from chat.models.topic import CheckInSettings, Topic

__all__ = [
    "CheckInSettings",
    "Message",
    "Pause",
    "Reference",
    "Reply",
    "Role",
    "SeenTurn",
    "Session",
    "Summary",
    "SummaryItem",
    "Topic",
]
