from argparse import ArgumentParser
from typing import Any

from spaces.lib import launch
from spaces.lib.command import ProductCommand
from spaces.lib.folder import data_folder
from spaces.lib.options import add_json_option


class Command(ProductCommand):
    help = "Stop the data folder's server. The next hook starts it again."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json_option(parser)

    def needs_data(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *_args: Any, **options: Any) -> None:
        was_running = launch.stop(data_folder().path)
        self.report(options, {"stopped": was_running}, ["Stopped." if was_running else "No server was running."])
