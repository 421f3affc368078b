"""Takes a verified backup on each day that the data changed, and keeps those for a week."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path

from django.db import DatabaseError
from django.utils import timezone

from spaces.db import activity
from spaces.db.locks import Lock
from spaces.lib.errors import AppError
from spaces.lib.folder import DataFolder
from spaces.lib.new_file import write_private
from xingxi.ops import backups

LABEL = "daily"
KEPT_FOR = timedelta(days=7)
# A backup needs room for a copy of the database, its zip, and that unpacked again.
ROOM = 3


@dataclass(frozen=True)
class Attempt:
    day: str = ""
    stamp: str = ""  # of the data that was backed up
    error: str = ""


def take_if_due(folder: DataFolder) -> None:
    """Try once a day at most, so that a backup that fails does not keep the computer busy."""
    with Lock("daily-backup").if_free() as is_free:
        if not is_free:
            return
        last = read_last_attempt(folder)
        today = timezone.localdate().isoformat()
        stamp = activity.read_change_stamp()
        if last.day != today and (last.stamp != stamp or not list_daily(folder)):
            error = _take(folder)
            write_private(_locate_record(folder), json.dumps(asdict(Attempt(today, "" if error else stamp, error))))
        for backup in list_daily(folder)[1:]:
            if backup.at < timezone.now() - KEPT_FOR:
                backup.path.unlink()


def list_daily(folder: DataFolder) -> list[backups.Backup]:
    """Return the automatic backups, newest first."""
    return [backup for backup in backups.list_backups(folder) if backup.path.stem.endswith(f"-{LABEL}")]


def read_last_attempt(folder: DataFolder) -> Attempt:
    with suppress(OSError, ValueError, TypeError):
        return Attempt(**json.loads(_locate_record(folder).read_bytes()))
    return Attempt()


def _take(folder: DataFolder) -> str:
    """Take and verify a backup, and return why that failed, if it did."""
    if shutil.disk_usage(folder.path).free < ROOM * activity.measure_size():
        return "The disk has too little room for it."
    path = None
    try:
        path = backups.create(folder, LABEL)
        with backups.unpacked(path, within=folder.backups):
            return ""
    except (AppError, DatabaseError, OSError) as error:
        if path:
            path.unlink()
        return str(error)


def _locate_record(folder: DataFolder) -> Path:
    return folder.path / "daily-backup.json"
