from argparse import ArgumentParser
from typing import Any

from rich.console import Console
from rich.progress import Progress

from spaces.lib.acting import unrestricted
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option
from spaces.models import Space
from spaces.search.index import rebuilding
from spaces.services import resolve_space
from xingxi.ops import reindex


class Command(ProductCommand):
    help = "Rebuild the search index from the stored text."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--space", help="a space's id or name (default: all)")
        add_json_option(parser)

    @unrestricted()
    def handle(self, *_args: Any, **options: Any) -> None:
        reindex.repair_damaged_pages()
        spaces = [resolve_space(options["space"])] if options["space"] else Space.objects.all()
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Rebuilding", total=100)
            for percent in rebuilding.finish():
                bar.update(task, completed=percent)
            bar.remove_task(task)
            bar.add_task("Checking", total=None)
            passages = reindex.reindex(spaces)
        self.report(options, {"passages": passages}, [f"Indexed {passages:,} passages."])
