"""The turns that wait for the server, oldest first.

Each is a file that is written whole, so hooks that run at once need no lock. Two may send one turn; it is stored once.
"""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spaces.lib.new_file import write_private

MOST_TURNS = 2_000
MOST_BYTES = 20 * 1024**2
MOST_REFUSALS = 3


@dataclass(frozen=True)
class SpooledTurn:
    file: Path

    @property
    def number(self) -> int:
        return int(self.file.name.partition("-")[0])

    @property
    def size(self) -> int:
        try:
            return self.file.stat().st_size
        except FileNotFoundError:
            return 0

    def read(self) -> dict[str, Any] | None:
        """None if another hook has sent it, or it is damaged."""
        with suppress(FileNotFoundError, ValueError):
            if isinstance(report := json.loads(self.file.read_bytes()), dict):
                return report
        return None

    def count_refusal(self) -> bool:
        """Whether it has now been refused often enough to be given up."""
        with self.file.with_suffix(".refusals").open("ab") as tally:
            tally.write(b".")
            return tally.tell() >= MOST_REFUSALS

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)
        self.file.with_suffix(".refusals").unlink(missing_ok=True)


class Spool:
    def __init__(self, connection_folder: Path) -> None:
        self.folder = connection_folder / "spool"

    def waiting(self) -> list[SpooledTurn]:
        return [SpooledTurn(file) for file in sorted(self.folder.glob(f"{'[0-9]' * 20}-*.json"))]

    def add(self, report: dict[str, Any]) -> SpooledTurn:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        # It goes last even if the clock has been set back.
        number = max([time.time_ns(), *(each.number + 1 for each in self.waiting()[-1:])])
        file = self.folder / f"{number:020}-{report['id']}.json"
        write_private(file, json.dumps(report, ensure_ascii=False))
        return SpooledTurn(file)

    def trim(self) -> int:
        """Drop the oldest turns that are beyond the bounds, and say how many."""
        size = dropped = 0
        for place, turn in enumerate(reversed(self.waiting())):
            size += turn.size
            if place >= MOST_TURNS or size > MOST_BYTES:
                turn.remove()
                dropped += 1
        return dropped
