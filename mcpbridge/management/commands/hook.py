from argparse import ArgumentParser

from mcpbridge.hooks.client.options import add_options
from spaces.lib.command import ProductCommand


class Command(ProductCommand):
    """This gives only the help. The entry point runs the hook's client itself, without loading Django."""

    help = "Answer one event of an agent's host, read from stdin. `connect` has the host run this."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_options(parser)
