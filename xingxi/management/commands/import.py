import re
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

from django.db import OperationalError
from rich.console import Console
from rich.progress import Progress

from spaces.db import connections
from spaces.db.faults import is_busy
from spaces.lib.command import ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.masking import mask
from spaces.lib.options import add_json_option, add_space_option
from spaces.lib.shell import command
from spaces.models import Job
from spaces.services import resolve_space
from xingxi.importing import history
from xingxi.importing.documents.stamps import drop_unchanged
from xingxi.importing.inputs.files import InputFile, check_encoding, from_stream, resolved, walk_files
from xingxi.importing.report import Options, Report, paths_by
from xingxi.importing.run import Import
from xingxi.importing.sync.watcher import Batch, Watcher

T = TypeVar("T")
STDIN = "-"
ADDRESS = re.compile("https?://", re.IGNORECASE)
LISTED = 3  # paths of each kind, unless --verbosity asks for all


class Command(ProductCommand):
    help = "Import documents and chat history from files, folders, zips and web pages."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths", nargs="+", metavar="PATH", help="a file, folder, zip or web address, or - for stdin"
        )
        add_space_option(parser)
        parser.add_argument("--dry-run", action="store_true", help="report what would be added, and add nothing")
        parser.add_argument("--watch", action="store_true", help="keep importing as the files change")
        parser.add_argument(
            "--sync", action="store_true", help="follow renamed files, and take removed ones out of search"
        )
        parser.add_argument("--keep-credentials", action="store_true", help="do not mask passwords and keys in chat")
        parser.add_argument("--restore-deleted", action="store_true", help="bring back what you deleted")
        parser.add_argument("--encoding", default="", metavar="NAME", help="of files that are not UTF-8")
        parser.add_argument("--title", default="", help="of the text on stdin")
        add_json_option(parser)

    def handle(self, *_args: Any, **options: Any) -> None:
        if options["watch"]:  # A service manager ends it with SIGTERM, which should be as clean as Ctrl+C.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        space = resolve_space(options["space"])
        named = list(map(str, options["paths"]))
        paths = resolved(Path(name) for name in named if name != STDIN and not ADDRESS.match(name))
        encoding = check_encoding(options["encoding"])
        chosen = Options(options["dry_run"], not options["keep_credentials"], options["restore_deleted"], encoding)
        piped = _piped_text(options)
        mirrored = [path for path in paths if options["sync"] and path.is_dir()]
        batches = Watcher(paths).batches() if options["watch"] else iter([Batch(list(walk_files(paths)))])
        importer = Import(space, chosen, mirrored, paths)
        pages = _fetch_pages(list(filter(ADDRESS.match, named)), importer.report)
        first = next(batches)
        self.warn(first.trouble)
        try:
            self.run(importer, piped + pages + _marked(first.files, paths), options)
        except KeyboardInterrupt:
            self.conclude(importer, options, Job.Status.CANCELLED)
            raise
        self.conclude(importer, options, Job.Status.DONE)
        for batch in batches:
            self.warn(batch.trouble)
            changed = mirrored if batch.names_changed else []
            later = Import(space, replace(chosen, restore_deleted=False), changed, paths)
            files = _marked(drop_unchanged(space, batch.files), paths)
            report = self.run(later, files, options)
            if files or report.changes_anything or report.skipped:
                self.show(report, options)
        if importer.report.refused:
            raise AppError(f"Refused {importer.report.refused[0]}")

    def warn(self, trouble: str) -> None:
        if trouble:
            self.stderr.write(trouble)

    def run(self, importer: Import, files: list[InputFile], options: dict[str, Any]) -> Report:
        return self.retry_while_busy(lambda: _run_with_progress(importer, files), options)

    def retry_while_busy(self, work: Callable[[], T], options: dict[str, Any]) -> T:
        """With --watch, try again for as long as the database is busy. An import can always be repeated."""
        while True:
            try:
                with connections.borrow():
                    return work()
            except OperationalError as error:
                if not (options["watch"] and is_busy(error)):
                    raise
                self.stderr.write("The data is busy with another long write. Trying again.")

    def conclude(self, importer: Import, options: dict[str, Any], status: Job.Status) -> None:
        """Record and print an import's report.

        A run that added nothing is not recorded, so that a nightly import does not fill the list.
        """
        if importer.report.changes_anything and not options["dry_run"]:
            names = [
                options["title"] if path == STDIN else Path(mask(str(path))).resolve().name for path in options["paths"]
            ]
            entry = (importer.space, names, importer.options, importer.report, status)
            self.retry_while_busy(lambda: history.record(*entry), options)
        self.show(importer.report, options, "Stopped. " * (status == Job.Status.CANCELLED))
        if importer.report.messages and not (options["dry_run"] or options["json"]):
            user = ["--user", options["user"]] if options["user"] else []
            suggest = command("suggest", "--space", importer.space.uuid, *user)
            self.stdout.write(f"They can be searched now. To get memories from them to review, run `{suggest}`.")

    def show(self, report: Report, options: dict[str, Any], prefix: str = "") -> None:
        lines = []
        most = LISTED if options["verbosity"] < 2 else None
        for reason, paths in paths_by("reason", report.skipped).items():
            is_alone = len(paths) == 1
            lines += [f"Skipped {paths[0]}: {reason}"] if is_alone else [f"Skipped {len(paths):,}: {reason}"]
            lines += [] if is_alone else _indented(paths, most)
        for encoding, paths in paths_by("encoding", report.guessed).items():
            lines += [f"Read as {encoding}, a guess. If it is wrong, import again with --encoding:", *_indented(paths)]
        lines += [f"Moved {move['from']} to {move['to']}" for move in report.moving]
        lines += [f"Gone {path}" for path in report.retiring]
        counts = [f"  {name}: {count:,}" for name, count in report.counts]
        self.report(options, asdict(report), [*lines, prefix + _format_heading(report, options["dry_run"]), *counts])
        self.stdout.flush()


def _piped_text(options: dict[str, Any]) -> list[InputFile]:
    if (STDIN in options["paths"]) != bool(options["title"]):
        raise AppError("Text on stdin needs a title, and only it takes one: import - --title TITLE")
    if options["title"] and options["watch"]:
        raise AppError("Text on stdin cannot be watched.")
    return [from_stream(sys.stdin.buffer, options["title"])] if options["title"] else []


def _fetch_pages(addresses: list[str], report: Report) -> list[InputFile]:
    pages = []
    for address in addresses:
        from xingxi.importing.inputs import web  # httpx would slow every other import.

        try:
            pages.append(web.fetch(address))
        except AppError as error:
            report.refuse(mask(address), error)
    return pages


def _marked(files: list[InputFile], paths: list[Path]) -> list[InputFile]:
    """The files, with those marked that were named outright."""
    named = set(paths)
    return [replace(file, is_named=True) if file.location in named else file for file in files]


def _indented(paths: list[str], most: int | None = None) -> list[str]:
    shown = [f"  {path}" for path in paths[:most]]
    return [*shown, f"  and {more:,} more, which -v 2 lists"] if (more := len(paths) - len(shown)) else shown


def _format_heading(report: Report, is_preview: bool) -> str:
    if report.moved or report.gone or report.returned:
        return "Would change:" if is_preview else "Changed:"
    if report.adds_anything:
        return "Would add:" if is_preview else "Added:"
    return "Nothing new."


def _run_with_progress(importer: Import, files: list[InputFile]) -> Report:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=len(files))

        def advance(done: int, so_far: Report) -> None:
            bar.update(task, completed=done, description=f"{so_far.sources:,} sources, {so_far.messages:,} messages")

        return importer.run(files, advance)
