import asyncio
import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from functools import partial
from typing import Any

from mcpbridge.connect import configuration
from mcpbridge.remote import access
from mcpbridge.remote.options import add_server_options, get_key_file, is_remote
from mcpbridge.tools import GROUPS
from spaces import people
from spaces.lib.acting import acting_as
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_user_option
from spaces.models import Space
from spaces.services import resolve_space
from xingxi.ops import workers


class Command(ProductCommand):
    help = "Run the MCP server on stdio. It needs no web server."
    acts_as_a_person = False
    upgrade: Callable[[], None] | None = None

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--space", help="the default space, and the only one visible")
        add_user_option(parser)
        parser.add_argument(
            "--tools", type=_parse_groups, default=[], metavar="GROUP,...", help=f"of {', '.join(GROUPS)}"
        )
        parser.add_argument("--print-config", action="store_true", help="print a client configuration, and stop")
        add_server_options(parser)

    def needs_data(self, options: dict[str, Any]) -> bool:
        return not is_remote(options)

    def defers(self, upgrade: Callable[[], None], options: dict[str, Any]) -> bool:
        """A first start and an upgrade are slow, and a client allows a server only seconds to list its tools."""
        self.upgrade = None if options["print_config"] else upgrade
        return bool(self.upgrade)

    def handle(self, *_args: Any, **options: Any) -> None:
        if is_remote(options):
            self.serve_bridge(options)
            return
        space = None if self.upgrade else _choose_space(options)
        if options["print_config"]:
            self.print_config(configuration.build_server_entry(space, options["tools"], options["user"]))
            return
        # The SDK takes a second to import.
        from mcpbridge.transport.server import THREADS, build_server, serve_stdio

        workers.stop_at_signals()
        if not self.upgrade:
            workers.start_threads(is_server=False)
        only = THREADS.submit(_upgrade_and_choose_space, self.upgrade, options) if self.upgrade else space
        whose = partial(people.for_command, options["user"])
        server = build_server(only, options["tools"] or GROUPS, whose=whose, is_local=True)
        asyncio.run(serve_stdio(server))
        workers.stop_process()  # The client has gone.

    def serve_bridge(self, options: dict[str, Any]) -> None:
        url = access.check_url(options["url"])
        key_file = get_key_file(options)
        if options["print_config"]:
            self.print_config(configuration.build_bridge_entry(url, key_file, options["tools"]))
            return
        from mcpbridge.transport.bridge import build_bridge
        from mcpbridge.transport.server import serve_stdio

        asyncio.run(serve_stdio(build_bridge(url, key_file, options["tools"] or GROUPS)))
        os._exit(0)  # The client has gone, and a call that still waits for the server must not keep this process.

    def print_config(self, entry: dict[str, Any]) -> None:
        self.write_json({"mcpServers": {"xingxi": entry}}, indent=2)


def _choose_space(options: dict[str, Any]) -> Space | None:
    with acting_as(people.for_command(options["user"])):
        name = os.environ.get("XINGXI_SPACE") if options["space"] is None else options["space"]
        return resolve_space(name) if name else None


def _upgrade_and_choose_space(upgrade: Callable[[], None], options: dict[str, Any]) -> Space | None:
    upgrade()
    workers.start_threads(is_server=False)
    return _choose_space(options)


def _parse_groups(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",") if name.strip()]
    if not set(names) <= set(GROUPS):
        raise ArgumentTypeError(f"the groups are {', '.join(GROUPS)}")
    return names
