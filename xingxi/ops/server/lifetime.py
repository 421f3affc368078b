"""Ends a background server that has no more reason to run. The next hook starts another."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from django.db import DatabaseError

from mcpbridge.connect import record
from spaces.db import connections, schema
from spaces.lib import acting, installation, server_link
from spaces.models import Job, SyncedFolder
from spaces.search.embeddings import indexer
from xingxi.ops import workers
from xingxi.ops.server.residence import Residence

CHECK_SECONDS = 2
IDLE_SECONDS = 4 * 3600
# Whoever removed the last connection on a page may still be reading there.
IDLE_SECONDS_DISCONNECTED = 600
PACKAGES = {"xingxi", "mcpbridge", "chat", "knowledge", "changes", "spaces"}


class Lifetime:
    def __init__(self, residence: Residence) -> None:
        self.residence = residence
        self.was_connected = False
        self.stamps: dict[str, int] = {}

    def start(self) -> None:
        threading.Thread(target=self._watch, name="lifetime", daemon=True).start()

    def _watch(self) -> None:
        while not self.is_folder_gone():
            with suppress(DatabaseError), connections.borrow():
                if reason := self.find_reason_to_end():
                    print(f"Stopped, because {reason}.", flush=True)
                    workers.stop_process()
            time.sleep(CHECK_SECONDS)
        os._exit(0)  # Tidying up would write to the folder, and so might make it again.

    def is_folder_gone(self) -> bool:
        assert self.residence.lock is not None
        try:
            return not os.path.samestat(
                os.fstat(self.residence.lock), (self.residence.folder / server_link.LOCK).stat()
            )
        except OSError:
            return True

    def find_reason_to_end(self) -> str:
        if self._has_installation_changed():
            return "its installation has changed or is gone"
        if not self.residence.is_ready.is_set():
            return ""
        try:
            schema.refuse_if_upgraded()
        except schema.NewerError:
            return "a newer release has upgraded the data"
        is_connected = record.locate_file().exists()
        self.was_connected |= is_connected
        idle = time.time() - self.residence.used_at
        if self.was_connected and not is_connected and idle > IDLE_SECONDS_DISCONNECTED:
            return "the last connection was removed"
        return "it was idle" if idle > IDLE_SECONDS and not _has_work() else ""

    def _has_installation_changed(self) -> bool:
        """An upgrade in place may keep the version, so the files that are loaded are watched."""
        loaded = [module for name, module in sys.modules.copy().items() if name.partition(".")[0] in PACKAGES]
        try:
            for file in [installation.PROGRAM[0], *filter(None, (getattr(each, "__file__", None) for each in loaded))]:
                stamp = Path(file).stat().st_mtime_ns
                if self.stamps.setdefault(file, stamp) != stamp:
                    return True
        except OSError:
            return True
        return False


@acting.unrestricted()
def _has_work() -> bool:
    is_following = SyncedFolder.objects.filter(space__is_deleted=False).exists()
    return is_following or Job.objects.filter(status__in=Job.ACTIVE).exists() or indexer.has_work()
