"""Tells what has left a file that holds many, as a mailbox, a zip or a memory server's graph does."""

from django.db.models import F

from knowledge.models import Source
from spaces.db.lists import any_of
from spaces.models import Imported, Space
from xingxi.importing.report import Report


class HeldFiles:
    """What such files were found to hold, in one import."""

    def __init__(self) -> None:
        self.holders: set[str] = set()
        self.keys: set[str] = set()

    def add(self, file: str, path: str) -> None:
        if path != file:
            self.holders.add(file)
        self.keys.add(Imported.make_key(path))

    def find_dropped(self, space: Space, report: Report) -> list[tuple[Imported, str]]:
        """Return what they no longer hold, with its path. What could not be read is taken to be there."""
        unread = tuple(skip["path"] for skip in report.skipped)
        held = space.imported.filter(file__in=any_of(self.holders), is_gone=False).order_by("file")
        files = held.filter(record__source__channel=Source.Channel.FILE).annotate(origin=F("record__source__origin"))
        return [(each, each.origin) for each in files if not (each.key in self.keys or each.origin.startswith(unread))]
