from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option, add_space_option
from spaces.services import owned_space
from xingxi.transfer.wiki.export import write_folder


class Command(ProductCommand):
    help = "Write a space as linked Markdown, which opens in Obsidian."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_space_option(parser)
        parser.add_argument("--to", type=Path, required=True, metavar="FOLDER", help="a new or empty folder")
        parser.add_argument("--conversations", action="store_true", help="include the conversations")
        add_json_option(parser)

    def handle(self, *_args: Any, **options: Any) -> None:
        folder = options["to"].expanduser().resolve()
        count = write_folder(owned_space(options["space"]), folder, conversations=options["conversations"])
        self.report(options, {"path": str(folder), "files": count}, [f"Wrote {count:,} files to {folder}."])
