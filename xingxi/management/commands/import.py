from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spaces.services import resolve_space
from xingxi.importing.files import files_under
from xingxi.importing.run import import_files
from xingxi.lib.command import ProductCommand, add_json_option, add_space_option


class Command(ProductCommand):
    help = "Import files and folders."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        add_space_option(parser)
        add_json_option(parser)

    def handle(self, *_args: Any, **options: Any) -> None:
        report = import_files(resolve_space(options["space"]), files_under(options["paths"]))
        lines = [f"Skipped {skip['path']}: {skip['reason']}" for skip in report.skipped]
        self.report(options, asdict(report), [*lines, f"Added {report.sources} sources."])
