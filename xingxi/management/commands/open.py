import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from spaces.lib import launch, web_address
from spaces.lib.command import ProductCommand
from xingxi.accounts import services
from xingxi.ops.server import address, status


class Command(ProductCommand):
    help = "Start the background server if none runs, and print and open the sign-in link."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        address.add_port_option(parser)

    def handle(self, *_args: Any, port: int | None, **_options: Any) -> None:
        link = address.build_sign_in_link(_find_url(port))
        self.stdout.write(link)
        if settings.PUBLIC_URL:
            for line in services.list_first_steps():
                self.stdout.write(line)
        else:
            webbrowser.open(link)


def _find_url(port: int | None) -> str:
    """A `port` that is named may be a second `serve`'s, beside the folder's server."""
    running = status.read_status()
    is_in_terminal = running and not running.is_background
    if launch.is_allowed() and not (settings.PUBLIC_URL or is_in_terminal):
        return str(status.start(port).url)
    return running.url if running and running.url and not port else web_address.get_url(port)
