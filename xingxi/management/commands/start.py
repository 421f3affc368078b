from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from spaces.lib import launch
from spaces.lib.command import ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.options import add_json_option
from spaces.lib.shell import command
from xingxi.ops.server import address, status


class Command(ProductCommand):
    help = "Start the background server, unless a server is running."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        address.add_port_option(parser)
        add_json_option(parser)

    def handle(self, *_args: Any, **options: Any) -> None:
        if settings.PUBLIC_URL:
            raise AppError(f"A team server is run by a service manager. Have that run `{command('serve')}`.")
        if not launch.is_allowed():
            raise AppError(f"XINGXI_BACKGROUND=0 forbids a background server. Unset it, or run `{command('serve')}`.")
        running = status.start(options["port"])
        self.report(options, status.to_json(running), [status.describe(running)])
