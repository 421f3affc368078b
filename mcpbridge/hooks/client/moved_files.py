"""Checks the files that memories name against the clone, since the code moves on.

Only git's word counts. A name that the clone has never had may be no file at all, so nothing is said of it.
"""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from spaces.lib.paths import find_file_names, is_same_file

SECONDS = 1.5  # for all the questions to git together
COMMITS = 20
DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


@dataclass(frozen=True)
class Move:
    name: str  # as the memory has it
    new_path: str = ""  # Empty if it is gone.
    is_gone_for_all: bool = False  # from the default branch too

    @property
    def note(self) -> str:
        if self.new_path:
            return f"- [file check] {self.name} has been renamed to {self.new_path}."
        return f"- [file check] Warning: {self.name} is gone from this clone. What is said of it may be out of date."


def find_moves(root: Path, names: list[str]) -> list[Move]:
    # Names come from a server, so only what reads as a plain path goes to git.
    absent = [name for name in names if find_file_names(name) == [name] and not (root / name).exists()]
    return History(root).find_moves(absent) if absent else []


class History:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.deadline = time.monotonic() + SECONDS

    def find_moves(self, names: list[str]) -> list[Move]:
        listed = self._ask("ls-files", "-z", "--", *map(_match_anywhere, names))
        present = [path for path in listed if (self.root / path).exists()]
        absent = [name for name in names if not any(is_same_file(name, path) for path in present)]
        if not absent:
            return []
        uncommitted = self._read_fates("diff", "HEAD")
        fates = self._read_committed_fates(absent) | uncommitted
        found = ((name, next((path for path in fates if is_same_file(name, path)), "")) for name in absent)
        return [self._follow(name, path, fates, is_committed=path not in uncommitted) for name, path in found if path]

    def _follow(self, name: str, path: str, fates: dict[str, str], *, is_committed: bool) -> Move:
        """Follow a file through its renames, to where it is now or to its deletion."""
        seen = {path}
        while (new_path := fates.get(path)) and new_path not in seen:
            if (self.root / new_path).exists():
                return Move(name, new_path)
            path = new_path
            seen.add(path)
            fates = self._read_committed_fates([path]) | fates
        return Move(name, is_gone_for_all=is_committed and self._is_deleted_on_default_branch(path))

    def _read_committed_fates(self, names: list[str]) -> dict[str, str]:
        """A log that is limited to a path cannot see where it went, so each commit that removed one is read whole."""
        options = ["-z", "--no-renames", "--diff-filter=D", "--format=%H", f"--max-count={COMMITS}"]
        fates: dict[str, str] = {}
        for commit in self._ask("log", *options, "--", *map(_match_anywhere, names)):
            fates = self._read_fates("diff", f"{commit}^", commit) | fates
        return fates

    def _read_fates(self, *command: str) -> dict[str, str]:
        """Return the new path of each file that a diff renames, and nothing for each that it deletes."""
        words = iter(self._ask(*command, "-z", "--name-status", "--find-renames", "--diff-filter=DR", "--"))
        fates = {}
        for status in words:
            path = next(words, "")
            fates[path] = next(words, "") if status.startswith("R") else ""
        return fates

    def _is_deleted_on_default_branch(self, path: str) -> bool:
        branch = next((each for each in DEFAULT_BRANCHES if self._ask("rev-parse", "--verify", "--quiet", each)), None)
        options = ["-z", "--max-count=1", "--no-renames", "--name-status", "--format="]
        return bool(branch) and self._ask("log", *options, str(branch), "--", f":(literal){path}")[:1] == ["D"]

    def _ask(self, *command: str) -> list[str]:
        """Return git's answer in parts, or none if git is missing, fails or takes too long."""
        try:
            done = subprocess.run(
                ["git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-C", self.root, *command],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=max(self.deadline - time.monotonic(), 0),
                env=os.environ | {"GIT_OPTIONAL_LOCKS": "0"},
            )
        except (OSError, subprocess.SubprocessError):
            return []
        return [part.strip("\n") for part in done.stdout.decode(errors="replace").split("\0") if part.strip()]


def _match_anywhere(name: str) -> str:
    return f":(glob)**/{name}"
