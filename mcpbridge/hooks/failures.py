"""The lines that failed hooks leave for `doctor`. They go to a file, since the database may be what failed."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.core.management import CommandError
from django.db import DatabaseError

from spaces.db.faults import is_storage_fault, storage_error
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.limits import shorten
from spaces.lib.new_file import write_private

KEPT = 20
SHOWN_FOR = timedelta(days=7)


class NoticeError(AppError):
    """A failure that the person is shown in their session, since only they can mend it."""


def locate_log(folder: Path | None = None) -> Path:
    """In the data folder, unless the hook is for a team server and has a folder of its own."""
    return (folder or data_folder().path) / "hook-errors.log"


def read_log(folder: Path | None = None) -> list[str]:
    file = locate_log(folder)
    return file.read_text("utf-8", "replace").splitlines() if file.exists() else []


def log_failure(host: str, error: BaseException, folder: Path | None = None) -> None:
    with suppress(OSError):  # There may be no data folder, and a hook never makes one.
        line = shorten(f"{datetime.now(UTC).isoformat(timespec='seconds')} {host}: {_describe_failure(error)}", 400)
        write_private(locate_log(folder), "".join(f"{each}\n" for each in [*read_log(folder), line][-KEPT:]))


def _describe_failure(error: BaseException) -> str:
    """An unforeseen error is given by its type alone, since its message may quote the prompt."""
    if isinstance(error, DatabaseError) and is_storage_fault(error):
        return str(storage_error(error))
    return str(error) if isinstance(error, AppError | CommandError) else f"It failed with {type(error).__name__}."


def list_recent(folder: Path | None = None) -> list[str]:
    since = (datetime.now(UTC) - SHOWN_FOR).isoformat()
    return [line for line in read_log(folder) if line > since]
