"""The turns that wait to be stored, oldest first.

Each is a file that is written whole, so hooks that run at once need no lock. A turn delivered twice is stored once.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mcpbridge.hooks.client.failures import LastingError
from mcpbridge.hooks.client.reports import Report
from spaces.lib.new_file import write_private

# A busy month has some 10,000 turns.
MOST_TURNS = 200_000
MANY_TURNS = 1_000
MOST_REFUSALS = 3
DAMAGED = ".damaged"

# The space and the person that a turn is for. It is empty where a key says so.
Address = dict[str, str | None]


@dataclass(frozen=True, order=True)
class SpooledTurn:
    file: Path

    @property
    def number(self) -> int:
        return int(self.file.name.partition("-")[0])

    def read(self) -> tuple[Report, Address] | None:
        """Return it as a late report, or None if it has been delivered meanwhile. A damaged one is set aside."""
        try:
            data = json.loads(self.file.read_bytes())
            return replace(Report.from_json(data), is_late=True), dict(data.get("address", {}))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, KeyError):
            self.set_aside()
            return None

    def count_refusal(self) -> None:
        """Set aside a turn that fails again and again, so that it does not hold up the others."""
        with self.file.with_suffix(".refusals").open("ab") as tally:
            tally.write(b".")
            count = tally.tell()
        if count >= MOST_REFUSALS:
            self.set_aside()

    def is_waiting(self) -> bool:
        return self.file.exists()

    def set_aside(self) -> None:
        with suppress(FileNotFoundError):
            self.file.rename(self.file.with_suffix(DAMAGED))
        self.remove()

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)
        self.file.with_suffix(".refusals").unlink(missing_ok=True)


class Spool:
    def __init__(self, parent: Path) -> None:
        self.folder = parent / "spool"

    def list_waiting(self, before: SpooledTurn | None = None) -> list[SpooledTurn]:
        names = self._list_names(".json")
        return [SpooledTurn(self.folder / name) for name in names if not before or name < before.file.name]

    def add(self, report: Report, address: Address) -> SpooledTurn:
        names = self._list_names(".json")
        if len(names) >= MOST_TURNS:
            raise LastingError(f"{MOST_TURNS:,} turns wait in {self.folder}, and no more are kept. Run its `doctor`.")
        # It goes last even if the clock has been set back.
        number = max([time.time_ns(), *(SpooledTurn(self.folder / name).number + 1 for name in names[-1:])])
        file = self.folder / f"{number:020}-{report.id}.json"
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            write_private(file, json.dumps(report.to_json() | {"address": address, "rules": {}}, ensure_ascii=False))
        except OSError as error:
            raise LastingError(
                f"Turns cannot be kept in {self.folder} ({error.strerror}). "
                "Free some disk space, or make that folder writable. Importing the agent's log brings them in."
            ) from error
        return SpooledTurn(file)

    def find_faults(self) -> Iterator[LastingError]:
        if damaged := self._list_names(DAMAGED):
            yield LastingError(
                f"Turns that could not be stored: {len(damaged)}. The others are kept. Importing the agent's log "
                f"brings them in; then delete the {DAMAGED} files in {self.folder}.",
                topic=f"damaged {self.folder}",
            )
        if (count := len(self._list_names(".json"))) >= MANY_TURNS:
            yield LastingError(
                f"{count:,} turns wait to be stored, and at most {MOST_TURNS:,} can. Its `doctor` command says why.",
                topic=f"many {self.folder}",
            )

    def _list_names(self, suffix: str) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self.folder) if name.endswith(suffix) and name[:20].isdecimal())  # noqa: PTH208
        except OSError:
            return []
