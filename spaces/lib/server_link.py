"""Finds a data folder's running server, and talks to it. Every hook loads this, so it imports little.

A server is alive while it holds the folder's lock. Its record names a loopback port and two secrets of this run: a
caller sends one, and says nothing more until the other comes back.
"""

from __future__ import annotations

import json
import os
import socket
import sys

from spaces.lib.installation import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

HOST = "127.0.0.1"
LOCK = "server.lock"
RECORD = "server.json"
SECRET_BYTES = 64


def try_lock(path: str, *, is_probe: bool = False) -> int | None:
    """Return a descriptor that holds a lock file until it is closed, or None if another process holds it."""
    descriptor = os.open(path, os.O_RDONLY if is_probe else os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, (fcntl.LOCK_SH if is_probe else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        os.close(descriptor)
        return None
    return descriptor


def is_running(folder: str | os.PathLike[str]) -> bool:
    try:
        descriptor = try_lock(os.path.join(folder, LOCK), is_probe=True)
    except OSError:
        return False
    if descriptor is not None:
        os.close(descriptor)
    return descriptor is None


def find(folder: str | os.PathLike[str]) -> Message | None:
    """Return the running server's record. One that a dead server left behind is never believed."""
    if not is_running(folder):
        return None
    try:
        with open(os.path.join(folder, RECORD), "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return None


def is_outdated(record: Message) -> bool:
    """Whether this installation should take a server's place. One in a terminal is its owner's to restart."""
    return bool(record["is_background"]) and _parse_version(record["version"]) < _parse_version(VERSION)


def ask(record: Message, action: str, seconds: float, **arguments: Any) -> Message | None:
    """Return the server's answer, or None if it gave none in time."""
    try:
        # Not `create_connection`, whose look-up of the address loads a codec.
        with socket.socket() as connection, connection.makefile("rb") as answers:
            connection.settimeout(seconds)
            connection.connect((HOST, record["control_port"]))
            connection.sendall(f"{record['greeting']}\n".encode())
            if answers.readline(SECRET_BYTES).strip() != record["proof"].encode():
                return None
            connection.sendall(json.dumps({"action": action, "arguments": arguments}).encode() + b"\n")
            return dict(json.loads(answers.readline()))
    except (OSError, ValueError, TypeError):
        return None


def _parse_version(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
