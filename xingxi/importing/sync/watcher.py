"""Follows files and folders as they change, by the system's file events."""

import os
import stat
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from spaces.lib import limits
from xingxi.importing.documents.missing import Listing, get_path_prefix
from xingxi.importing.inputs.files import InputFile, is_file, is_hidden, make_stamp, walk_files

TICK_SECONDS = 0.5
STILL_SECONDS = 1
# How long a file that keeps changing may hold up the others.
PATIENCE_SECONDS = 10
# Events can be lost, and a network disk sends none, so every file's stamp is also compared now and then.
RESCAN_SECONDS = 600
RESCAN_SECONDS_WITHOUT_EVENTS = 30
# With more changed paths than this, one walk of everything is quicker.
PATHS_AT_ONCE = 200

Folders = dict[Path, tuple[int, int]]
Singles = set[tuple[Path, str]]


@dataclass(frozen=True)
class Batch:
    files: list[InputFile]  # that are new or changed
    names_changed: bool = True  # whether any file came or went, or may have inside a mailbox or a zip
    trouble: str = ""  # what has just gone wrong with the watching itself


class Watcher:
    def __init__(self, roots: Sequence[Path], stop: threading.Event | None = None) -> None:
        self.roots = roots
        self.stop = stop or threading.Event()
        self.stamps: dict[str, str] = {}  # of the files that have been given, by path
        self.trouble = ""  # why there are no events

    def batches(self) -> Iterator[Batch]:
        """Yield all the files, and then those that change, until it is stopped."""
        told: str | None = None
        for paths in self.changed_paths():
            files, names_changed = self.scan(paths)
            if files or names_changed or self.trouble != told:
                yield Batch(files, names_changed or told is None, self.trouble if self.trouble != told else "")
                told = self.trouble

    def changed_paths(self) -> Iterator[Sequence[Path]]:
        """Yield the paths to look at. Each time that the watch is set up afresh, that is all the roots."""
        while not self.stop.is_set():
            folders = self.folders()
            singles = self.single_files()
            with closing(self.events(list(folders))) as events:
                next(events, None)  # The watch starts before the scan, so that nothing falls between them.
                yield self.roots
                yield from self.settled(events, folders, singles)

    def settled(self, events: Iterator[set[Path]], folders: Folders, singles: Singles) -> Iterator[Sequence[Path]]:
        """Yield changed paths once they stand still, until it is time to set up the watch again.

        They wait for each other, so that both ends of a rename come together.
        """
        waiting: dict[Path, float] = {}
        started = released = time.monotonic()
        is_stale = False
        for paths in events:
            now = time.monotonic()
            before = singles
            singles = self.single_files()
            # A watch is tied to the folder that was there, not to its name.
            is_stale |= self.folders() != folders or not paths.isdisjoint(folders) or now - started > RESCAN_SECONDS
            released = released if waiting else now
            waiting |= dict.fromkeys([*paths, *(path for path, _stamp in before ^ singles)], now)
            still = [path for path, changed in waiting.items() if now - changed >= STILL_SECONDS]
            if len(still) < len(waiting) and now - released < PATIENCE_SECONDS:
                continue
            if is_stale:
                return
            if still:
                yield still if len(still) <= PATHS_AT_ONCE else self.roots
                waiting = {path: changed for path, changed in waiting.items() if now - changed < STILL_SECONDS}
                released = time.monotonic()

    def events(self, folders: list[Path]) -> Generator[set[Path], None, None]:
        """Yield the paths that the system says have changed, at every tick."""
        import watchfiles  # It brings in anyio, which an import that does not watch need not pay for.

        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                step=round(1000 * TICK_SECONDS),
                debounce=round(1000 * TICK_SECONDS),
                rust_timeout=round(1000 * TICK_SECONDS),
                yield_on_timeout=True,
                poll_delay_ms=5_000,  # where the library itself falls back on polling, as under WSL
                stop_event=self.stop,
            ):
                self.trouble = ""
                yield {path for path in (Path(name) for _change, name in changes) if self.find_root(path)}
        except (OSError, RuntimeError) as error:
            message = _("The system cannot report changes here (%(error)s), so they are looked for every half minute.")
            self.trouble = self.trouble or message % {"error": limits.make_storable(str(error))}
            for _tick in range(round(RESCAN_SECONDS_WITHOUT_EVENTS / TICK_SECONDS)):
                yield set()
                if self.stop.wait(TICK_SECONDS):
                    return

    def folders(self) -> Folders:
        """The roots that are folders just now, each with its identity on the disk."""
        return {root: (info.st_dev, info.st_ino) for root, info in self.statuses() if stat.S_ISDIR(info.st_mode)}

    def single_files(self) -> Singles:
        """The roots that are files, with their stamps. Events would end when an editor saves by replacing one."""
        return {(root, make_stamp(info)) for root, info in self.statuses() if stat.S_ISREG(info.st_mode)}

    def statuses(self) -> Iterator[tuple[Path, os.stat_result]]:
        for root in self.roots:
            try:
                yield root, root.stat()
            except OSError:
                continue

    def find_root(self, path: Path) -> Path | None:
        """The root whose import takes in a path."""
        inside = (root for root in self.roots if path.is_relative_to(root))
        return next((root for root in inside if not is_hidden(path.relative_to(root).parts)), None)

    def scan(self, paths: Sequence[Path]) -> tuple[list[InputFile], bool]:
        """The files at or under some paths that differ from when they were last given, and whether any came or went."""
        found = {file.path: file for file in walk_files(self.walkable(paths))}
        named = {limits.make_storable(str(path)) for path in paths}
        known = named & self.stamps.keys()
        if folders := tuple(get_path_prefix(Path(name)) for name in named - known - found.keys()):
            known |= {name for name in self.stamps if name.startswith(folders)}
        changed = [file for name, file in sorted(found.items()) if self.stamps.get(name) != file.stamp]
        names_changed = known != found.keys() or any(file.suffix in (".mbox", ".zip") for file in changed)
        for name in known - found.keys():
            del self.stamps[name]
        self.stamps |= {file.path: file.stamp for file in changed}
        return changed, names_changed

    def walkable(self, paths: Iterable[Path]) -> Iterator[Path]:
        """Those of the paths that a walk from the roots would reach: so spelt, and not through a link to a folder."""
        listings = {root: Listing(root) for root in self.roots}
        for path in paths:
            root = self.find_root(path)
            folder = path.parent if is_file(path) else path
            if (
                root
                and os.path.realpath(folder) == str(folder)
                and not listings[root].lacks(limits.make_storable(str(path)))
            ):
                yield path
