"""One identity for a repository, whether it is named by a git URL, `owner/name`, its folder or its bare name."""

import configparser
import os
import re
from pathlib import Path, PureWindowsPath

from django.conf import settings

from spaces.lib import acting, limits

# With a scheme, or as scp writes it. A host has two letters or more, which tells it from a Windows drive.
URL = re.compile(r"(?:[a-z][a-z+]+://[^/]*/|[^/\\:\s]{2,}:(?!//))(?P<path>.+)", re.IGNORECASE)
FOLDER = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
LEADING_HOST = re.compile(r"^[\w-]+(?:\.[\w-]+)+/(?=.+/)")


def identify(given: str) -> str:
    """`owner/name` in lower case, or only the name if the owner cannot be told.

    On a team server a folder goes by its name: it is a client's, so this computer's disk is never asked about it.
    A process that a host starts there has no public address, but acts as a person, and may run anyone's upload.
    """
    return identify_by_name(given) if settings.PUBLIC_URL or acting.person() else identify_here(given)


def identify_here(given: str) -> str:
    """As `identify`, where a folder is known to be this computer's."""
    return identify_by_name(origin_or_name(given.strip()) if is_folder(given) else given)


def identify_by_name(given: str) -> str:
    """As `identify`, from the text alone."""
    given = PureWindowsPath(given.strip()).name if is_folder(given) else given.strip()
    path = match["path"] if (match := URL.fullmatch(given)) else LEADING_HOST.sub("", given)
    return limits.make_storable(path.strip("/").removesuffix(".git").casefold())[-limits.TITLE :]


def identify_typed(given: str) -> str:
    """As `identify`, for a command's argument, where a clone's folder can also be named from the working one."""
    is_clone = bool(given) and os.path.exists(Path(given, ".git"))  # noqa: PTH110  A name that is too long is no error.
    return identify_here(str(Path(given).resolve()) if is_relative(given) or is_clone else given)


def is_folder(given: str) -> bool:
    return bool(FOLDER.match(given.strip()))


def is_relative(given: str) -> bool:
    return bool(re.match(r"\.\.?(?:[/\\]|$)", given))


def is_same(first: str, second: str) -> bool:
    """Whether two identities can be one repository. A bare name fits any owner."""
    return f"/{first}".endswith(f"/{second}") or f"/{second}".endswith(f"/{first}")


def is_other(own: str, asked: str) -> bool:
    """Whether something belongs to another repository than the one asked about. What is unsaid differs from nothing."""
    return bool(own and asked) and not is_same(own, asked)


def origin_or_name(folder: str) -> str:
    """The URL that a folder's clone came from, or else a folder's name: the clone's, if it is in one."""
    try:
        path = Path(folder).expanduser()
        for root in (path, *path.parents) if path.is_absolute() and path.exists() else ():
            if (root / ".git").exists():
                git = _find_git_folder(root)
                return _read_remote_url(git) or (git.parent if git.name == ".git" else root).name
    except (OSError, ValueError, RuntimeError, configparser.Error):
        pass  # The folder may be another computer's, or not ours to read.
    return PureWindowsPath(folder).name


def _find_git_folder(root: Path) -> Path:
    """Where a clone keeps its settings. A worktree or a submodule has a file that points there."""
    git = root / ".git"
    if git.is_file():
        git = root / git.read_text("utf-8").removeprefix("gitdir:").strip()
    shared = git / "commondir"
    return (git / shared.read_text("utf-8").strip() if shared.exists() else git).resolve()


def _read_remote_url(git: Path) -> str:
    config = configparser.ConfigParser(strict=False, interpolation=None, allow_no_value=True)
    config.read(git / "config", "utf-8")
    remotes = ['remote "origin"', *(name for name in config if name.startswith("remote "))]
    urls = (config.get(name, "url", fallback="") or "" for name in remotes)
    return next(filter(URL.fullmatch, urls), "")
