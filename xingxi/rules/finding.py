"""Finds the rules files of a clone, and the notes that Claude Code keeps on it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mcpbridge.hooks.client.rules_files import list_files
from mcpbridge.hosts import HOSTS
from mcpbridge.hosts.claude_code import ClaudeCode
from xingxi.importing.inputs.files import InputFile, is_hidden, on_disk

DEEPEST = 6
OTHERS_CODE = ("vendor", "third_party", "target", "dist", "build")
SIGNS_OF_OTHERS_CODE = (".git", "pyvenv.cfg")
TAKEN_IN = re.compile(r"(?<![\w`])@([\w./-]+\.md)\b")
NOTES_INDEX = "MEMORY.md"


@dataclass(frozen=True)
class RulesFile:
    file: InputFile
    name: str  # from the clone's top
    folder: str = ""  # in which it holds, unless that is all of the clone
    is_agents_note: bool = False


def find_files(root: Path) -> list[RulesFile]:
    found = {path.resolve(): (path, folder) for folder, path in reversed(list(_list_own_files(root)))}
    files = [
        RulesFile(on_disk(path), path.relative_to(root).as_posix(), _name_folder(folder, root))
        for path, folder in reversed(found.values())
    ]
    notes = sorted(ClaudeCode().locate_memory(root).glob("*.md"))
    topics = [path for path in notes if path.name != NOTES_INDEX] or notes  # An index alone holds the notes itself.
    return [*files, *(RulesFile(on_disk(path), f"memory/{path.name}", is_agents_note=True) for path in topics)]


def _list_own_files(root: Path) -> Iterator[tuple[Path, Path]]:
    for folder in _walk(root):
        for path in sorted({path for host in HOSTS.values() for path in list_files(folder, host, within=root)}):
            yield folder, path
            for name in TAKEN_IN.findall(path.read_text("utf-8", "replace")):
                other = (path.parent / name).resolve()
                if other.is_file() and other.is_relative_to(root):
                    yield folder, other


def _walk(root: Path) -> Iterator[Path]:
    for parent, names, _files in os.walk(root):
        folder = Path(parent)
        is_deep = len(folder.relative_to(root).parts) >= DEEPEST
        names[:] = [] if is_deep else sorted(name for name in names if _is_own(folder / name))
        yield folder


def _is_own(folder: Path) -> bool:
    is_foreign = any(os.path.lexists(folder / name) for name in SIGNS_OF_OTHERS_CODE)
    return not (is_foreign or is_hidden([folder.name]) or folder.name in OTHERS_CODE)


def _name_folder(folder: Path, root: Path) -> str:
    return "" if folder == root else f"{folder.relative_to(root).as_posix()}/"
