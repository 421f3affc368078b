from argparse import ArgumentParser
from typing import Any

from spaces import people
from spaces.accounts import members
from spaces.lib import acting
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option, add_space_option
from spaces.models import Membership, Role
from spaces.services import resolve_space
from xingxi.accounts import adoption, services


class Command(ProductCommand):
    help = "Add, remove or list the members of a team server's space."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add an account to a space, or change its role there")
        add.add_argument("name")
        add.add_argument("--role", choices=Role.values, required=True, help=", ".join(Role.values))
        actions.add_parser("remove", help="remove a member, and their keys").add_argument("name")
        actions.add_parser("list", help="list the members")
        for action in actions.choices.values():
            add_space_option(action)
            add_json_option(action)

    def handle(self, *_args: Any, **options: Any) -> None:
        adoption.adopt_remaining()
        if options["user"]:
            with acting.acting_as(people.for_command(options["user"])):
                self.act(options)
        else:
            # In any space, so that one whose only owner is disabled can be given another.
            with acting.acting_as(services.choose_administrator()), acting.unrestricted():
                self.act(options)

    def act(self, options: dict[str, Any]) -> None:
        space = resolve_space(options["space"])
        match options["action"]:
            case "add":
                user = people.user_named(options["name"])
                earlier = members.find_role(space, user)
                member = members.set_role(space, user, Role(options["role"]))
                instead = f", and no longer {earlier}" if earlier not in (None, member.role) else ""
                self.report(options, _describe(member), [f"{user.username} is now {member.role} in {space}{instead}."])
            case "remove":
                members.remove(space, user := people.user_named(options["name"]))
                self.report(options, {"name": user.username}, [f"Removed {user.username} from {space}."])
            case _:
                everyone = members.list_members(space)
                lines = list(map(_format_member, everyone)) or ["This space has no members."]
                self.report(options, {"members": list(map(_describe, everyone))}, lines)


def _describe(member: Membership) -> dict[str, Any]:
    return {"name": member.user.username, "role": str(member.role), "active": member.user.is_active}


def _format_member(member: Membership) -> str:
    return f"{member.user.username:20}  {member.role}{'' if member.user.is_active else ', disabled'}"
