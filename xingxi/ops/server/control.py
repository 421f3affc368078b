"""The loopback port on which a folder's server answers hooks and commands. `spaces.lib.server_link` is its client."""

import json
import logging
import secrets
import socket
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from spaces.db import connections
from spaces.lib import server_link

logger = logging.getLogger(__name__)

Action = Callable[..., dict[str, Any]]

READ_SECONDS = 2
REQUEST_BYTES = 64 * 1024**2  # An event at its limit, with every byte escaped.


class ControlPort:
    def __init__(self, actions: dict[str, Action]) -> None:
        self.actions = actions
        self.greeting = secrets.token_hex(16)
        self.proof = secrets.token_hex(16)
        self.listener = socket.create_server((server_link.HOST, 0))
        # Each thread keeps its SQLite connection, and with it a warm page cache.
        self.threads = ThreadPoolExecutor(32, thread_name_prefix="control")
        threading.Thread(target=self._accept, name="control-port", daemon=True).start()

    @property
    def record(self) -> dict[str, Any]:
        return {"control_port": self.listener.getsockname()[1], "greeting": self.greeting, "proof": self.proof}

    def _accept(self) -> None:
        while True:
            with suppress(OSError):
                self.threads.submit(self._serve, self.listener.accept()[0])

    def _serve(self, connection: socket.socket) -> None:
        with suppress(OSError), connection, connection.makefile("rb") as lines:
            connection.settimeout(READ_SECONDS)
            if secrets.compare_digest(lines.readline(server_link.SECRET_BYTES).strip(), self.greeting.encode()):
                connection.sendall(f"{self.proof}\n".encode())
                if line := lines.readline(REQUEST_BYTES):
                    connection.sendall(json.dumps(self._carry_out(line)).encode() + b"\n")

    def _carry_out(self, line: bytes) -> dict[str, Any]:
        try:
            request = json.loads(line)
            with connections.borrow():
                return self.actions[request["action"]](**request["arguments"])
        except Exception:
            logger.exception("A request to the control port failed")
            return {}
