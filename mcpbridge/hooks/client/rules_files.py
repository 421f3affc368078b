"""Reads a repository's rules files, so that what they say is neither proposed nor told to their host again."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from mcpbridge.hosts import HOSTS, Host
from spaces.lib import limits

MOST_FILES = 500
MOST_BYTES = 200_000
PERSONAL = ".local."  # in the name of a file that is never committed


def list_files(folder: Path, host: Host, within: Path | None = None) -> list[Path]:
    """A link that leads out of the clone is no rules file: a stranger's clone could point it at a key."""
    found = (path for pattern in host.rules_files for path in islice(folder.glob(pattern), MOST_FILES))
    return [path for path in found if path.is_file() and path.resolve().is_relative_to((within or folder).resolve())]


def read_all(root: Path) -> dict[str, str]:
    """Return the text of every host's rules files, by path."""
    texts = {}
    room = MOST_BYTES
    with suppress(OSError, ValueError, RuntimeError):
        for path in dict.fromkeys(path for host in HOSTS.values() for path in list_files(root, host)):
            with path.open("rb") as file:
                data = file.read(room)
            room -= len(data)
            texts[limits.make_storable(path.relative_to(root).as_posix())] = data.decode(errors="replace")
    return texts


def list_loaded(root: Path, host: Host, texts: dict[str, str]) -> tuple[str, ...]:
    """Return which of them a host gives its agent: its own, and those that these take in with an @."""
    own = [path.relative_to(root).as_posix() for path in list_files(root, host)] if texts else []
    own = [name for name in own if name in texts and host.always_loads(name, texts[name])]
    return (*own, *(name for name in texts if any(f"@{name}" in texts[each] for each in own)))
