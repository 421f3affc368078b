"""What commands and pages know of the data folder's server."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from spaces.lib import launch, server_link
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.shell import command

ASK_SECONDS = 3
START_SECONDS = 60


@dataclass(frozen=True)
class Status:
    pid: int
    version: str
    is_background: bool
    started_at: datetime
    url: str | None  # None until its pages are served
    is_answering: bool


def read_status() -> Status | None:
    if not (record := server_link.find(data_folder().path)):
        return None
    answer = server_link.ask(record, "status", ASK_SECONDS) or {}
    started_at = datetime.fromisoformat(record["started_at"])
    return Status(
        record["pid"], record["version"], record["is_background"], started_at, answer.get("url"), bool(answer)
    )


def start(port: int | None) -> Status:
    """Return the server once it serves its pages, starting one in the background if none runs."""
    folder = data_folder().path
    deadline = time.monotonic() + START_SECONDS
    if (status := read_status()) and not status.is_answering:
        raise AppError(f"The server does not answer. Run `{command('stop')}`, and try again.")
    launch.start(folder, START_SECONDS, *(["--port", str(port)] if port else []))
    while (status := read_status()) and time.monotonic() < deadline:
        if status.url:
            return status
        time.sleep(launch.POLL_SECONDS)
    raise AppError(f"The server did not start. {folder / launch.LOG} says why.")


def to_json(status: Status | None) -> dict[str, Any]:
    if not status:
        return {"running": False, "url": None, "pid": None, "version": None, "background": None}
    fields = {"url": status.url, "pid": status.pid, "version": status.version, "background": status.is_background}
    return {"running": True, **fields}


def describe(status: Status | None) -> str:
    if not status:
        return "No server is running."
    server = f"Xingxi {status.version} (process {status.pid})"
    if not status.is_answering:
        return f"{server} does not answer. Run `{command('stop')}`."
    if not status.url:
        return f"{server} is starting, or upgrading the data."
    place = "in the background" if status.is_background else "in a terminal or as a service"
    return f"{server} is running {place}, at {status.url}. To sign in, run `{command('open')}`."
