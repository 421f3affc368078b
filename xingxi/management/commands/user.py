from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User

from spaces.lib.acting import acting_as
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option
from spaces.lib.shell import command
from spaces.models import Right
from xingxi.accounts import adoption, erasure, rights, services
from xingxi.accounts.links import Invitation


class Command(ProductCommand):
    help = "Add, list, disable, enable or erase a team server's accounts, and set their rights."
    acts_as_a_person = False  # It must work while the first administrator is disabled.

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="make an account, and print the link that sets its password")
        add.add_argument("--admin", action="store_true", help="an administrator; the first owns the existing spaces")
        actions.add_parser("link", help="print a new link that sets an account's password")
        actions.add_parser("disable", help="shut a person and their keys out")
        actions.add_parser("enable", help="let a disabled person in again")
        actions.add_parser("erase", help="delete a disabled person's private data, and replace their name, for good")
        allow = actions.add_parser("allow", help="let a person make spaces, or invite new people to those they own")
        deny = actions.add_parser("deny", help="take such a right away")
        for action in actions.choices.values():
            action.add_argument("name")
        for action in (allow, deny):
            action.add_argument("rights", nargs="+", choices=Right.values, metavar="RIGHT", help="spaces or invite")
        actions.add_parser("list", help="list the accounts")
        for action in actions.choices.values():
            add_json_option(action)

    def handle(self, *_args: Any, **options: Any) -> None:
        adoption.adopt_remaining()
        with acting_as(services.choose_administrator()):
            match options["action"]:
                case "add":
                    self.show_link(options, services.add(options["name"], is_administrator=options["admin"]))
                case "link":
                    self.show_link(options, services.make_link(options["name"]))
                case "disable":
                    user = services.disable(options["name"])
                    self.report(options, _describe(user), [f"Disabled {user.username}."])
                case "enable":
                    user = services.enable(options["name"])
                    self.report(options, _describe(user), [f"Enabled {user.username}."])
                case "erase":
                    self.show_erasure(options, erasure.erase(options["name"]))
                case "allow":
                    self.show_rights(options, rights.change_rights(options["name"], allowed=options["rights"]))
                case "deny":
                    self.show_rights(options, rights.change_rights(options["name"], denied=options["rights"]))
                case _:
                    users = services.list_accounts()
                    lines = list(map(_format_user, users)) or ["There are no accounts yet."]
                    self.report(options, {"users": list(map(_describe, users))}, lines)

    def show_link(self, options: dict[str, Any], invitation: Invitation) -> None:
        lead = f"{invitation.name} sets a password at this link. It works once, within {invitation.days} days."
        self.report(options, asdict(invitation), [lead, invitation.link])

    def show_rights(self, options: dict[str, Any], user: User) -> None:
        held = " and ".join(str(right.label).lower() for right in rights.list_rights(user))
        line = f"{user.username} may {held or 'neither make spaces nor invite new people'}."
        self.report(options, _describe(user), [line])

    def show_erasure(self, options: dict[str, Any], erased: erasure.Erased) -> None:
        lines = [f"Erased {erased.name}. What they shared now names “{erased.placeholder}”."]
        for space in erased.ownerless:
            how = command("member", "add", "NAME", "--space", space.uuid, "--role", "owner")
            lines.append(f"{space} has no other owner. Give it one with: {how}")
        ownerless = [{"id": str(space.uuid), "name": space.name} for space in erased.ownerless]
        self.report(options, {"name": erased.name, "placeholder": erased.placeholder, "ownerless": ownerless}, lines)


def _describe(user: User) -> dict[str, Any]:
    return {
        "name": user.username,
        "admin": user.is_superuser,
        "active": user.is_active,
        "hasPassword": user.has_usable_password(),
        "rights": rights.list_rights(user),
    }


def _format_user(user: User) -> str:
    granted = [] if user.is_superuser else rights.list_rights(user)
    notes = {
        "administrator": user.is_superuser,
        "makes spaces": Right.SPACES in granted,
        "invites": Right.INVITE in granted,
        "disabled": not user.is_active,
        "no password yet": not user.has_usable_password(),
    }
    return f"{user.username:20}  {', '.join(note for note, holds in notes.items() if holds)}".rstrip()
