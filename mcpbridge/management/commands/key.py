from argparse import ArgumentParser
from typing import Any

from mcpbridge.transport import keys
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option, add_space_option
from spaces.lib.times import iso
from spaces.services import resolve_space


class Command(ProductCommand):
    help = "Create, list or revoke agent keys for one space."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a key, and print it once")
        create.add_argument("--name", default="", help="to tell it by, such as the computer that uses it")
        actions.add_parser("list", help="list the keys")
        actions.add_parser("revoke", help="revoke a key").add_argument("id")
        for action in actions.choices.values():
            add_space_option(action)
            add_json_option(action)

    def handle(self, *_args: Any, **options: Any) -> None:
        space = resolve_space(options["space"])
        if options["action"] == "create":
            created, key = keys.create_key(space, options["name"])
            self.report(options, {"id": str(created.uuid), "key": key}, [key, "Copy it now: it is not shown again."])
        elif options["action"] == "revoke":
            keys.revoke_key(space, options["id"])
            self.report(options, {"revoked": options["id"]}, ["Revoked."])
        else:
            rows = [{"id": str(k.uuid), "createdAt": iso(k.created_at), "name": k.name} for k in space.agent_keys.all()]
            self.report(options, {"keys": rows}, ["  ".join(row.values()) for row in rows] or ["There are no keys."])
