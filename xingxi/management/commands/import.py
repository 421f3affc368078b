from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from spaces.services import resolve_space
from xingxi.importing import watching
from xingxi.importing.files import InputFile, on_disk, paths_under
from xingxi.importing.report import Options, Report
from xingxi.importing.run import Import
from xingxi.lib.command import ProductCommand, add_json_option, add_space_option
from xingxi.lib.errors import AppError


class Command(ProductCommand):
    help = "Import documents and chat history from files, folders and zips."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        add_space_option(parser)
        parser.add_argument("--dry-run", action="store_true", help="report what would be added, and add nothing")
        parser.add_argument("--watch", action="store_true", help="keep importing as the files change")
        parser.add_argument("--keep-credentials", action="store_true", help="do not mask passwords and keys in chat")
        parser.add_argument("--restore-deleted", action="store_true", help="bring back what you deleted")
        add_json_option(parser)

    def handle(self, *_args: Any, **options: Any) -> None:
        stamps = watching.stamps_under(options["paths"]) if options["watch"] else {}
        report = self.import_files([on_disk(path) for path in paths_under(options["paths"])], options)
        if options["watch"]:
            for files in watching.changed_files(options["paths"], stamps):
                self.import_files(files, options | {"restore_deleted": False})
        if report.refused:
            raise AppError(f"Refused {report.refused[0]}")

    def import_files(self, files: list[InputFile], options: dict[str, Any]) -> Report:
        chosen = Options(options["dry_run"], not options["keep_credentials"], options["restore_deleted"])
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Reading", total=len(files))

            def show(done: int, so_far: Report) -> None:
                bar.update(
                    task, completed=done, description=f"{so_far.sources:,} sources, {so_far.messages:,} messages"
                )

            report = Import(resolve_space(options["space"]), chosen).run(files, show)
        lines = [f"Skipped {skip['path']}: {skip['reason']}" for skip in report.skipped]
        heading = "Nothing new." if not report.adds_anything else "Would add:" if chosen.dry_run else "Added:"
        self.report(options, asdict(report), [*lines, heading, *(f"  {name}: {n:,}" for name, n in report.counts)])
        self.stdout.flush()
        return report
