"""Finds the files under the paths that the owner gave."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from xingxi.lib.errors import AppError


@dataclass(frozen=True)
class InputFile:
    path: str
    size: int
    open: Callable[[], IO[bytes]]


def files_under(paths: Iterable[Path]) -> Iterator[InputFile]:
    for root in paths:
        if not root.exists():
            raise AppError(f"There is no file or folder {root}.")
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            if path.is_file() and not any(part.startswith(".") for part in path.relative_to(root).parts):
                yield InputFile(str(path), path.stat().st_size, partial(io.FileIO, path))
