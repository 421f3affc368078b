"""The options of `hook`."""

from argparse import ArgumentParser, Namespace
from typing import NoReturn

from mcpbridge.hosts import HOSTS
from mcpbridge.remote.options import add_server_options, is_remote
from spaces.lib.errors import AppError
from spaces.lib.options import add_space_option


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise AppError(f"The hook's command is wrong: {message}.")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=HOSTS, help=", ".join(HOSTS))
    add_space_option(parser)
    parser.add_argument("--no-capture", action="store_true", help="add context, but store no prompt or answer")
    parser.add_argument("--no-background", action="store_true", help="start no background server")
    parser.add_argument("--data-dir", help="in place of XINGXI_DATA_DIR, which a host does not pass on")
    add_server_options(parser)


_PARSER = _Parser(add_help=False, allow_abbrev=False)
add_options(_PARSER)


def parse_options(arguments: list[str]) -> Namespace:
    options = _PARSER.parse_args(arguments)
    is_remote(vars(options))  # It refuses options that do not go together.
    return options
