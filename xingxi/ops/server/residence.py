"""Makes this process its data folder's server, and answers what hooks and commands ask of that."""

import json
import os
import threading
import time
from typing import TYPE_CHECKING, Any

from django.core.signals import request_started
from django.utils import timezone

from mcpbridge.hooks import local
from mcpbridge.hooks.client import entry
from spaces.lib import installation, launch, server_link
from spaces.lib.folder import data_folder
from spaces.lib.new_file import write_private
from spaces.search.embeddings import queries
from xingxi.ops import workers
from xingxi.ops.server.control import Action, ControlPort

if TYPE_CHECKING:
    from mcpbridge.hooks.client.entry import Invocation

# A hook that looks whether the lock is held takes it for a moment.
CLAIM_TRIES = 25


class Residence:
    def __init__(self, *, is_background: bool) -> None:
        self.folder = data_folder().path
        self.is_background = is_background
        self.lock: int | None = None
        self.url: str | None = None
        self.is_upgrading = False
        self.is_ready = threading.Event()
        self.used_at = time.time()
        request_started.connect(self._note_use)

    def claim(self) -> bool:
        """Take the folder's lock, and return whether that worked. One in a terminal displaces one in the background."""
        for _try in range(CLAIM_TRIES):
            if (lock := server_link.try_lock(str(self.folder / server_link.LOCK))) is not None:
                self._move_in(lock)
                return True
            if record := server_link.find(self.folder):
                if self.is_background or not record["is_background"]:
                    return False
                launch.stop(self.folder)
            else:
                time.sleep(launch.POLL_SECONDS)
        return False

    def _move_in(self, lock: int) -> None:
        self.lock = lock
        queries.hold_model_here()
        actions: dict[str, Action] = {
            "status": self._report_status,
            "stop": self._stop,
            "hook": self._answer_hook,
            "embed": queries.answer_other_process,
        }
        record = {
            "pid": os.getpid(),
            "version": installation.VERSION,
            "is_background": self.is_background,
            "started_at": timezone.now().isoformat(),
        }
        write_private(self.folder / server_link.RECORD, json.dumps(record | ControlPort(actions).record))

    def _note_use(self, **_signal: Any) -> None:
        self.used_at = time.time()

    def _report_status(self) -> dict[str, Any]:
        return {"url": self.url, "is_upgrading": self.is_upgrading}

    def _stop(self) -> dict[str, Any]:
        workers.stop_process()

    def _answer_hook(self, invocation: "Invocation") -> dict[str, Any]:
        self._note_use()
        if self.is_upgrading or not self.is_ready.wait(entry.ANSWER_SECONDS):
            return {"output": None}
        return local.answer_forwarded(invocation)
