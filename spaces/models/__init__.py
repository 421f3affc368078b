from spaces.models.index import Passage, Shelf
from spaces.models.space import Space, Status, Thread
from spaces.models.text import Citation, Event, Record, Version

__all__ = ["Citation", "Event", "Passage", "Record", "Shelf", "Space", "Status", "Thread", "Version"]
