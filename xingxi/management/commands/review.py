from argparse import ArgumentParser
from typing import Any

from knowledge.review import FlagQueue
from spaces.lib.command import ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.lookup import as_uuid
from spaces.lib.options import add_json_option, add_space_option
from spaces.models import Space, Status
from spaces.services import resolve_space
from xingxi.review import decisions, inbox, terminal
from xingxi.review.references import find_entries, find_entry

DONE = {"accept": "accepted", "reject": "rejected", "share": "shared", "withdraw": "withdrawn"}
ALL_HELP = {"accept": "every pending item but those that must be read one by one, which are named"}
BY_ITSELF = "Read one with `review show ID`, and confirm it with `review accept ID`."
FLAGGED = "This memory is in doubt, and accepting would keep it with no warning."
ID_HELP = "a memory's number, or eight or more characters from the start of an id"


class Command(ProductCommand):
    help = "List, show, share, withdraw, accept or reject what waits for review."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        for name in ("list", "accept", "reject"):
            action = actions.add_parser(name, help=f"{name} pending items")
            action.add_argument("ids", nargs="*", metavar="ID", help=ID_HELP)
            action.add_argument("--all", action="store_true", help=ALL_HELP.get(name, "every pending item"))
            if name == "accept":
                action.add_argument("--always", action="store_true", help="make each memory standing, in its own scope")
        share = actions.add_parser(
            "share", help="on a team server, show reviewers proposals that quote your conversations"
        )
        share.add_argument("ids", nargs="*", metavar="ID", help=ID_HELP)
        share.add_argument("--all", action="store_true", help="every one that is still private")
        withdraw = actions.add_parser("withdraw", help="make proposals that you shared private again")
        withdraw.add_argument("ids", nargs="+", metavar="ID", help=ID_HELP)
        withdraw.set_defaults(all=False)
        actions.add_parser("show", help="print an item whole, with its quotes").add_argument(
            "id", metavar="ID", help=ID_HELP
        )
        for action in actions.choices.values():
            add_space_option(action)
            add_json_option(action)

    def handle(self, *_args: Any, **options: Any) -> None:
        space = resolve_space(options["space"])
        action = options["action"]
        if action == "list":
            self.list_items(space, options)
        elif action == "show":
            entry = find_entry(space, options["id"])
            description = entry.queue.describe(inbox.find_item(space, entry.uuid, kind=entry.queue.name)[1])
            self.report(
                options, terminal.details_as_json(entry, description), terminal.format_details(entry, description)
            )
        else:
            self.decide(space, action, options)

    def decide(self, space: Space, action: str, options: dict[str, Any]) -> None:
        if bool(options["ids"]) == options["all"]:
            raise AppError(f"Give either the ids to {action} or --all.")
        if options.get("always") and options["all"]:
            raise AppError("A standing memory is given to every session, so name each one. --always takes ids.")
        entries, left = (
            (inbox.list_all_entries(space)[::-1], {}) if options["all"] else find_entries(space, options["ids"])
        )
        if action == "share" and options["all"]:
            entries = [entry for entry in entries if entry.awaits_sharing]
        if action == "accept" and options["all"]:
            left = {str(entry.uuid): FLAGGED for entry in entries if isinstance(entry.queue, FlagQueue)}
            entries = [entry for entry in entries if str(entry.uuid) not in left]
        seen = {str(entry.uuid): entry.revision for entry in entries}
        if action == "share":
            outcome = decisions.share(space, seen)
        elif action == "withdraw":
            outcome = decisions.withdraw(space, seen)
        else:
            status = Status.ACCEPTED if action == "accept" else Status.ARCHIVED
            always = options.get("always") or None
            outcome = decisions.decide(space, seen, status, outright=True, in_bulk=options["all"], always=always)
        left |= outcome.left
        named = [] if options["all"] else [each for each in entries if str(each.uuid) in outcome.decided]
        lines = [f"{DONE[action].title()} {len(outcome.decided)}.", *map(terminal.format_line, named)]
        self.report(options, {DONE[action]: outcome.decided, "left": left}, lines)
        if left:
            reasons = [f"{key}: {why}" for key, why in left.items()]
            advice = [BY_ITSELF] if action == "accept" and options["all"] else []
            raise AppError(f"{len(left)} left undecided. " + "\n".join([*reasons, *advice]))

    def list_items(self, space: Space, options: dict[str, Any]) -> None:
        entries, unknown = (
            find_entries(space, options["ids"]) if options["ids"] else (inbox.list_all_entries(space), {})
        )
        for reference, reason in unknown.items():
            if not as_uuid(reference):  # Scripts list a whole id to learn whether it still waits.
                raise AppError(reason)
        lines = [terminal.format_line(entry) for entry in entries] or ["Nothing is waiting for review."]
        self.report(options, {"items": [terminal.as_json(entry) for entry in entries]}, lines)
