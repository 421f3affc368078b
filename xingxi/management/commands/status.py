from argparse import ArgumentParser
from typing import Any

from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option
from xingxi.ops.server import status


class Command(ProductCommand):
    help = "Say whether the data folder's server is running, and where."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json_option(parser)

    def needs_data(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *_args: Any, **options: Any) -> None:
        running = status.read_status()
        self.report(options, status.to_json(running), [status.describe(running)])
