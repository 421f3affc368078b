"""The threads of `serve` that keep folders in step."""

import logging
import re
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db import DatabaseError, connection
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from spaces import people
from spaces.db import connections
from spaces.db.faults import is_storage_fault, storage_error
from spaces.db.locks import Lock
from spaces.db.schema import NewerError
from spaces.jobs import worker
from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.models import Job, SyncedFolder
from spaces.transactions import SpaceDeletedError, write_transaction
from xingxi.importing import formats, history
from xingxi.importing.documents.missing import is_available
from xingxi.importing.documents.stamps import drop_unchanged
from xingxi.importing.report import LABELS, Options, Report
from xingxi.importing.sync.watcher import Batch, Watcher

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
PROGRESS_SECONDS = 1
RETRY_SECONDS = 30
# Where a file's path can end in a report, which also names parts of files and members of zips.
END_OF_FILE = re.compile(r" \(|[/#]|$")
State = SyncedFolder.State


def start() -> None:
    worker.start_thread("folders", Supervisor().reconcile, POLL_SECONDS)


class Supervisor:
    """Keeps a thread for each folder, in the one process that holds the lock. If that ends, another takes over."""

    def __init__(self) -> None:
        self.lock = Lock("folders")
        self.running: dict[UUID, Follower] = {}

    def reconcile(self) -> None:
        wanted = SyncedFolder.objects.filter(space__is_deleted=False)
        keys = set(wanted.values_list("uuid", flat=True))
        if keys and not self.lock.keep():  # It is lost if PostgreSQL restarts.
            keys = set()
        for key in self.running.keys() - keys:
            self.running.pop(key).stop.set()
        if new := keys - self.running.keys():
            for folder in wanted.filter(uuid__in=new).select_related("space"):
                self.running[folder.uuid] = follower = Follower(folder)
                threading.Thread(target=follower.run, name="folder", daemon=True).start()


class StoppedError(Exception):
    """The owner has stopped keeping the folder in step."""


class Follower:
    """Imports one folder's changes, and notes on its row how that goes."""

    def __init__(self, folder: SyncedFolder) -> None:
        self.folder = folder
        self.root = Path(folder.path)
        self.stop = threading.Event()
        self.skipped: list[dict[str, str]] = []
        self.noted_at = 0.0

    def person(self) -> acting.Person | None:
        """Whose folder it is. That is read afresh, since accounts may have been turned on meanwhile."""
        return people.with_id(
            SyncedFolder.objects.filter(pk=self.folder.pk).values_list("private_to", flat=True).first()
        )

    @acting.unrestricted()
    def run(self) -> None:
        with translation.override(self.folder.language), suppress(StoppedError, SpaceDeletedError, NewerError):
            while not self.stop.is_set():
                with connections.borrow():
                    self.attempt()
                self.stop.wait(RETRY_SECONDS)
        connection.close()

    def attempt(self) -> None:
        """Follow the folder until it is stopped or something fails."""
        try:
            self.skipped = []
            watcher = Watcher([self.root], self.stop)
            for number, batch in enumerate(watcher.batches()):
                with connections.borrow(), acting.acting_as(self.person()):
                    self.sync(batch, watcher, is_first=not number)
        except (StoppedError, SpaceDeletedError, NewerError):
            raise
        except Exception as error:
            logger.error("Keeping a folder in step failed: %s", error, exc_info=not is_storage_fault(error))
            with suppress(DatabaseError, OSError):  # It may be the database that failed.
                self.note(state=State.FAILED, error=_explain_error(error))

    def sync(self, batch: Batch, watcher: Watcher, *, is_first: bool) -> None:
        from xingxi.importing.run import Import  # The parsers are slow to import.

        # A vault's images and other attachments are not faults.
        files = drop_unchanged(self.folder.space, [file for file in batch.files if formats.is_importable(file.name)])
        importer = Import(self.folder.space, Options(), [self.root] if batch.names_changed else [], [self.root])
        self.noted_at = time.monotonic()
        report = importer.run(files, lambda done, _report: self.progress(done, len(files)))
        if is_first and report.changes_anything:
            history.record(self.folder.space, [self.root.name], importer.options, report, Job.Status.DONE)
        read = {file.path for file in batch.files}
        earlier = [skip for skip in self.skipped if read.isdisjoint(_list_named_files(skip))]
        present = [
            skip for skip in earlier + report.skipped if not watcher.stamps.keys().isdisjoint(_list_named_files(skip))
        ]
        self.skipped = present[: history.PATHS_KEPT]
        state = State.IN_STEP if files or is_available(self.root) else State.UNAVAILABLE
        self.note(state=state, error=watcher.trouble, skipped=self.skipped, **_summarise_report(report))

    def progress(self, done: int, total: int) -> None:
        if self.stop.is_set():
            raise StoppedError
        if time.monotonic() - self.noted_at > PROGRESS_SECONDS:
            self.note(state=State.READING, done=done, total=total, error="")

    def note(self, **fields: Any) -> None:
        with write_transaction(self.folder):
            if not SyncedFolder.objects.filter(uuid=self.folder.uuid).update(updated_at=timezone.now(), **fields):
                raise StoppedError
        self.noted_at = time.monotonic()


def _list_named_files(skip: dict[str, str]) -> list[str]:
    """The paths that a skipped item's file may have."""
    return [skip["path"][: end.start()] for end in END_OF_FILE.finditer(skip["path"])]


def _summarise_report(report: Report) -> dict[str, Any]:
    counts = {name: count for name, count in asdict(report).items() if name in LABELS and name != "unchanged"}
    return {"result": counts, "result_at": timezone.now()} if report.changes_anything else {}


def _explain_error(error: Exception) -> str:
    if is_storage_fault(error):
        return str(storage_error(error))
    if isinstance(error, AppError | OSError):
        return str(error)
    return _("Xingxi failed on this folder, through a fault of its own. Its terminal has the details.")
