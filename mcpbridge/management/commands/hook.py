import json
import sys
from argparse import ArgumentParser
from typing import Any

from mcpbridge.hooks import failures
from mcpbridge.hooks.reports import build_report
from mcpbridge.hosts import HOSTS, events
from mcpbridge.remote.options import add_server_options, get_key_file, is_remote
from spaces.lib.command import ProductCommand, add_space_option
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder

LOCK_SECONDS = 2


class Command(ProductCommand):
    help = "Answer one event of an agent's host, read from stdin. `connect` has the host run this."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("host", choices=HOSTS, help=", ".join(HOSTS))
        add_space_option(parser)
        parser.add_argument("--no-capture", action="store_true", help="add context, but store no prompt or answer")
        parser.add_argument("--data-dir", help="in place of XINGXI_DATA_DIR, which a host does not pass on")
        add_server_options(parser)

    def needs_data(self, options: dict[str, Any]) -> bool:
        return False  # The host may cut a hook off, so it never sets up or upgrades the data.

    def handle(self, *_args: Any, **options: Any) -> None:
        host = HOSTS[options["host"]]
        event = host.parse_event(events.read_fields(sys.stdin.buffer))
        if not event:
            return
        answer = _ask_server if is_remote(options) else _answer_here
        try:
            context = answer(event, options)
        except failures.NoticeError as error:
            self.stdout.write(json.dumps(host.format_notice(str(error))))
            raise
        if context:
            self.stdout.write(json.dumps(host.format_context(event, context)))


# Each of these imports what it needs, so that neither kind of hook waits for the other's.
def _ask_server(event: events.HostEvent, options: dict[str, Any]) -> str:
    from mcpbridge.remote.delivery import Delivery

    delivery = Delivery(options["url"], get_key_file(options))
    report = build_report(event, delivery.folder, captures=not options["no_capture"])
    return delivery.send(report) if report else ""


def _answer_here(event: events.HostEvent, options: dict[str, Any]) -> str:
    from mcpbridge.hooks import handler
    from spaces import people
    from spaces.db import schema
    from spaces.db.connections import limit_wait
    from spaces.lib.acting import acting_as
    from spaces.services import resolve_space

    # First, so that a private prompt leaves its mark even if the database cannot be used.
    if not (report := build_report(event, data_folder().path, captures=not options["no_capture"])):
        return ""
    if schema.list_known_migrations() - schema.list_own_migrations():
        raise AppError("The data had not been set up or upgraded yet. Any other command does that.")
    limit_wait(LOCK_SECONDS)
    with acting_as(people.for_command(options["user"])):
        return handler.answer(resolve_space(options["space"]), report)
