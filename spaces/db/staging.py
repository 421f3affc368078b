"""Uploaded files that wait for their import: in the data folder, or in the PostgreSQL database.

A batch's name begins with its space's id. A file's path is the sender's text, so it is never used as a name.
"""

import hashlib
import shutil
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from spaces.db import is_postgres
from spaces.db.postgres import staging as table
from spaces.lib.folder import data_folder


def put(batch: str, path: str, stream: IO[bytes]) -> None:
    key = hashlib.sha256(path.encode()).hexdigest()
    if is_postgres():
        table.put(batch, key, path, stream)
        return
    stored = data_folder().uploads / batch / key
    stored.parent.mkdir(parents=True, exist_ok=True)
    with stored.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    stored.with_suffix(".path").write_text(path, "utf-8")


def paths(batch: str) -> list[str]:
    return table.paths(batch) if is_postgres() else list(_in_folder(batch))


def on_disk(batch: str) -> AbstractContextManager[dict[str, Path]]:
    """The files, by the paths that they were sent with."""
    return table.on_disk(batch) if is_postgres() else nullcontext(_in_folder(batch))


def _in_folder(batch: str) -> dict[str, Path]:
    return {label.read_text("utf-8"): label.with_suffix("") for label in (data_folder().uploads / batch).glob("*.path")}


def discard(start: str) -> None:
    """Remove the batches whose names begin in some way."""
    if is_postgres():
        table.discard(start)
    for folder in data_folder().uploads.glob(f"{start}*"):
        shutil.rmtree(folder, ignore_errors=True)


def discard_older(seconds: float) -> None:
    if is_postgres():
        table.discard_older(seconds)
    for folder in data_folder().uploads.glob("*"):
        if time.time() - folder.stat().st_mtime > seconds:
            shutil.rmtree(folder, ignore_errors=True)
