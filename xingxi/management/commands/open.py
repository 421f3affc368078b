import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from spaces.lib.command import ProductCommand
from xingxi.accounts import services
from xingxi.ops import address


class Command(ProductCommand):
    help = "Print the sign-in link, and open it."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        address.add_port_option(parser, default=address.read_last_port())

    def handle(self, *_args: Any, port: int, **_options: Any) -> None:
        link = address.build_sign_in_link(port)
        self.stdout.write(link)
        if settings.PUBLIC_URL:
            for line in services.list_first_steps():
                self.stdout.write(line)
        else:
            webbrowser.open(link)
