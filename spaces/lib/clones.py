"""Reads a repository's identity from its name, or from its clone on this computer."""

import configparser
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from spaces.lib import limits

# With a scheme, or as scp writes it. A host has two letters or more, which tells it from a Windows drive.
URL = re.compile(r"(?:[a-z][a-z+]+://[^/]*/|[^/\\:\s]{2,}:(?!//))(?P<path>.+)", re.IGNORECASE)
FOLDER = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
# Where hosts and people put worktrees inside a clone.
INNER_WORKTREE = re.compile(r"[/\\]\.(?:\w+[/\\])?worktrees[/\\].*")
NAME_FILE = "xingxi-name"
# A folder may be another computer's, or not ours to read.
UNREADABLE = (OSError, ValueError, RuntimeError, configparser.Error)
LEADING_HOST = re.compile(r"^[\w-]+(?:\.[\w-]+)+/(?=.+/)")


def identify_here(given: str) -> str:
    """Return a repository's identity, looking on this computer's disk if it is named by a folder."""
    return identify_by_name(_read_origin(given.strip()) if is_folder(given) else given)


def identify_by_name(given: str) -> str:
    """Return `owner/name` in lower case, or only the name if the text does not tell the owner."""
    given = _name_folder(given) if is_folder(given) else given.strip()
    path = match["path"] if (match := URL.fullmatch(given)) else LEADING_HOST.sub("", given)
    return limits.make_storable(path.strip("/").removesuffix(".git").casefold())[-limits.TITLE :]


def is_folder(given: str) -> bool:
    return bool(FOLDER.match(given.strip()))


def find_root(folder: str) -> Path | None:
    """Return the top of the clone or worktree that a folder is in, or was in before it was removed."""
    with suppress(*UNREADABLE):
        path = Path(folder).expanduser()
        for root in (path, *path.parents) if path.is_absolute() else ():
            if (root / ".git").exists():
                # A folder that is not here may be another computer's, and a home folder may be a clone of dotfiles.
                return root if path.exists() or root != Path.home() else None
    return None


def read_branch(root: Path) -> str:
    with suppress(*UNREADABLE):
        head = (_find_own_git_folder(root) / "HEAD").read_text("utf-8").strip()
        return limits.make_storable(head.partition("ref: refs/heads/")[2])[: limits.TITLE]
    return ""


def pin_name(root: Path) -> None:
    """Note the name of a clone that has no remote, so that it stays itself when its folder is renamed."""
    with suppress(*UNREADABLE):
        git = _find_git_folder(root)
        if not ((git / NAME_FILE).exists() or _read_remote_url(git)):
            (git / NAME_FILE).write_text(_name_clone(root, git), "utf-8")


def _read_origin(folder: str) -> str:
    """Return the URL that a folder's clone came from, or else a name: the clone's, if it is in one."""
    with suppress(*UNREADABLE):
        if root := find_root(folder):
            git = _find_git_folder(root)
            return _read_remote_url(git) or _name_clone(root, git)
    return _name_folder(folder)


def _name_clone(root: Path, git: Path) -> str:
    pinned = (git / NAME_FILE).read_text("utf-8").strip() if (git / NAME_FILE).exists() else ""
    return pinned or (git.parent if git.name == ".git" else root).name


def _name_folder(folder: str) -> str:
    return PureWindowsPath(INNER_WORKTREE.sub("", folder.strip())).name


def _find_own_git_folder(root: Path) -> Path:
    """A worktree or a submodule has a file that points to its folder."""
    git = root / ".git"
    return root / git.read_text("utf-8").removeprefix("gitdir:").strip() if git.is_file() else git


def _find_git_folder(root: Path) -> Path:
    """Return where a clone keeps the settings that its worktrees share."""
    git = _find_own_git_folder(root)
    shared = git / "commondir"
    return (git / shared.read_text("utf-8").strip() if shared.exists() else git).resolve()


def _read_remote_url(git: Path) -> str:
    config = configparser.ConfigParser(strict=False, interpolation=None, allow_no_value=True)
    config.read(git / "config", "utf-8")
    remotes = ['remote "origin"', *(name for name in config if name.startswith("remote "))]
    urls = (config.get(name, "url", fallback="") or "" for name in remotes)
    return next(filter(URL.fullmatch, urls), "")
