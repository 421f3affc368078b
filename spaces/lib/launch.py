"""Starts and stops a data folder's background server."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from spaces.lib import installation, server_link

LOG = "server.log"
POLL_SECONDS = 0.02
STOP_SECONDS = 5
# What a server takes of its starter's environment. A host's own keys and ports must not outlive its session.
PASSED_ON = re.compile(
    r"HOME|USERPROFILE|XDG_\w+_HOME|(?:LOCAL)?APPDATA|SYSTEMROOT|PATH|TE?MP(?:DIR)?|LANG(?:UAGE)?|LC_\w+|TZ"
    r"|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|(?:REQUESTS|CURL)_CA_BUNDLE|HF_\w+|XINGXI_(?!KEY$)\w+",
    re.IGNORECASE,
)


def is_allowed() -> bool:
    return os.environ.get("XINGXI_BACKGROUND") != "0"


def start(folder: Path, seconds: float, *options: str) -> dict[str, Any] | None:
    """Return the record of the folder's server, starting one if none runs. Return None if none came up in time."""
    deadline = time.monotonic() + seconds
    if (record := server_link.find(folder)) and server_link.is_outdated(record):
        stop(folder)
    child = turn = None
    try:
        while time.monotonic() < deadline:
            if (record := server_link.find(folder)) and server_link.ask(record, "status", seconds):
                return record
            if not server_link.is_running(folder):
                if child and child.poll() is not None:
                    break
                # Sessions that begin together take turns, so that only the first starts a process.
                if not child and (turn := server_link.try_lock(str(folder / "launch.lock"))) is not None:
                    child = _spawn(folder, options)
            time.sleep(POLL_SECONDS)
    finally:
        if turn is not None:
            os.close(turn)
    return None


def stop(folder: Path) -> bool:
    """End the folder's server, and return whether there was one."""
    if not (record := server_link.find(folder)):
        return False
    server_link.ask(record, "stop", 1)
    if not _wait_for_end(folder, record):
        # It hangs, but still holds the lock, so the process with that id is still the server.
        with suppress(ProcessLookupError):
            os.kill(record["pid"], getattr(signal, "SIGKILL", signal.SIGTERM))
        _wait_for_end(folder, record)
    return True


def stop_background(folder: Path) -> None:
    if (record := server_link.find(folder)) and record["is_background"]:
        stop(folder)


def _wait_for_end(folder: Path, record: dict[str, Any]) -> bool:
    deadline = time.monotonic() + STOP_SECONDS
    while (current := server_link.find(folder)) and current["proof"] == record["proof"]:
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def _spawn(folder: Path, options: tuple[str, ...]) -> "subprocess.Popen[bytes]":
    """Start a server that has none of this process's pipes, terminal or working folder."""
    environment = {name: value for name, value in os.environ.items() if PASSED_ON.fullmatch(name)}
    environment["XINGXI_DATA_DIR"] = str(folder)
    environment["OPENBLAS_NUM_THREADS"] = str(max((os.cpu_count() or 1) // 2, 1))  # Embedding leaves room for work.
    flags = 0
    if sys.platform == "win32":  # It ignores `start_new_session`.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    (folder / LOG).touch(mode=0o600)
    with (folder / LOG).open("wb") as log:
        return subprocess.Popen(
            [*installation.PROGRAM, "serve", "--background", *options],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder.anchor,
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )
