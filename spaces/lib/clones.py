"""Reads a repository's identity from its name, or from its clone on this computer."""

import configparser
import re
from pathlib import Path, PureWindowsPath

from spaces.lib import limits

# With a scheme, or as scp writes it. A host has two letters or more, which tells it from a Windows drive.
URL = re.compile(r"(?:[a-z][a-z+]+://[^/]*/|[^/\\:\s]{2,}:(?!//))(?P<path>.+)", re.IGNORECASE)
FOLDER = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
LEADING_HOST = re.compile(r"^[\w-]+(?:\.[\w-]+)+/(?=.+/)")


def identify_here(given: str) -> str:
    """Return a repository's identity, looking on this computer's disk if it is named by a folder."""
    return identify_by_name(_read_origin(given.strip()) if is_folder(given) else given)


def identify_by_name(given: str) -> str:
    """Return `owner/name` in lower case, or only the name if the text does not tell the owner."""
    given = PureWindowsPath(given.strip()).name if is_folder(given) else given.strip()
    path = match["path"] if (match := URL.fullmatch(given)) else LEADING_HOST.sub("", given)
    return limits.make_storable(path.strip("/").removesuffix(".git").casefold())[-limits.TITLE :]


def is_folder(given: str) -> bool:
    return bool(FOLDER.match(given.strip()))


def _read_origin(folder: str) -> str:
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
