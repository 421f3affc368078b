from spaces.models.account import Erasure, FailedSignIn, Grant, PasswordLink, Right
from spaces.models.audit import AuditEntry
from spaces.models.event import Attributed, Event
from spaces.models.folder import SyncedFolder
from spaces.models.hook import Addition, HookEvent
from spaces.models.imported import Imported
from spaces.models.index import Embedding, IndexBacklog, Partition, Passage
from spaces.models.job import Job, ModelCall, Preference
from spaces.models.space import Membership, Role, Space, Status, Thread
from spaces.models.text import Citation, Record, Section, Version

__all__ = [
    "Addition",
    "Attributed",
    "AuditEntry",
    "Citation",
    "Embedding",
    "Erasure",
    "Event",
    "FailedSignIn",
    "Grant",
    "HookEvent",
    "Imported",
    "IndexBacklog",
    "Job",
    "Membership",
    "ModelCall",
    "Partition",
    "Passage",
    "PasswordLink",
    "Preference",
    "Record",
    "Right",
    "Role",
    "Section",
    "Space",
    "Status",
    "SyncedFolder",
    "Thread",
    "Version",
]
