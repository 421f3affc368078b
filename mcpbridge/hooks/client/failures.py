"""What failed hooks tell the person, and leave for `doctor`: in a file, since the database may be what failed."""

import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from mcpbridge.hooks.client.marks import hash_text
from mcpbridge.hosts import Host
from mcpbridge.hosts.events import HostEvent, Kind
from spaces.lib.errors import AppError
from spaces.lib.limits import shorten
from spaces.lib.new_file import write_private

KEPT = 20
SHOWN_FOR = timedelta(days=7)


class LastingError(AppError):
    """A failure that only the person can mend. Its message gives the fix, and each session is shown it once."""

    def __init__(self, message: str, topic: str = "") -> None:
        """Failures with one `topic` count as one, though a number in their message changes."""
        super().__init__(message)
        self.topic = topic or message


def choose_notice(host: Host, event: HostEvent, errors: list[Exception]) -> str:
    """Return what the person has not been told in this session."""
    if event.kind not in host.fault_kinds:
        return ""
    new = [error for error in errors if isinstance(error, LastingError) and _is_news(event, error)]
    return " ".join(map(str, new))


def _is_news(event: HostEvent, error: LastingError) -> bool:
    """The mark is kept among temporary files, since the fault may be that Xingxi's own folder cannot be written."""
    try:
        Path(tempfile.gettempdir(), f"xingxi-told-{hash_text(event.identity + error.topic)}").touch(exist_ok=False)
    except FileExistsError:
        return False
    except OSError:
        return event.kind == Kind.START
    return True


def locate_log(folder: Path) -> Path:
    return folder / "hook-errors.log"


def read_log(folder: Path) -> list[str]:
    file = locate_log(folder)
    return file.read_text("utf-8", "replace").splitlines() if file.exists() else []


def log_failure(host: str, error: Exception, folder: Path) -> None:
    """An unforeseen error is given by its type alone, since its message may quote the prompt."""
    reason = str(error) if isinstance(error, AppError) else f"It failed with {type(error).__name__}."
    line = shorten(f"{datetime.now(UTC).isoformat(timespec='seconds')} {host}: {reason}", 400)
    with suppress(OSError):  # There may be no such folder, and a hook never makes one.
        write_private(locate_log(folder), "".join(f"{each}\n" for each in [*read_log(folder), line][-KEPT:]))


def list_recent(folder: Path) -> list[str]:
    since = (datetime.now(UTC) - SHOWN_FOR).isoformat()
    return [line for line in read_log(folder) if line > since]
