from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from spaces.lib.acting import unrestricted
from spaces.lib.command import ProductCommand
from spaces.lib.folder import data_folder
from spaces.lib.options import add_json_option
from spaces.lib.times import iso
from xingxi.ops import backups, restore_steps


class Command(ProductCommand):
    help = "Create, list, verify or restore backups of all spaces."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json_option(parser)
        actions = parser.add_subparsers(dest="action")
        actions.add_parser("create", help="take a backup (the default)").add_argument(
            "--with-credentials", action="store_true", help="keep the hashes of passwords and agent keys"
        )
        actions.add_parser("list", help="list the backups")
        actions.add_parser("verify", help="check a backup").add_argument("file", type=Path)
        restore = actions.add_parser("restore", help="restore a backup, into XINGXI_DATABASE_URL if that is set")
        restore.add_argument("file", type=Path)
        restore.add_argument("--to", type=Path, required=True, metavar="FOLDER", help="a new or empty folder")
        for action in actions.choices.values():
            action.add_argument("--json", action="store_true", default=SUPPRESS, help="print the result as JSON")

    def needs_data(self, options: dict[str, Any]) -> bool:
        return options["action"] in (None, "create")

    @unrestricted()
    def handle(self, *_args: Any, **options: Any) -> None:
        if options["action"] == "list":
            rows = [
                {"path": str(b.path), "bytes": b.size, "createdAt": iso(b.at)}
                for b in backups.list_backups(data_folder())
            ]
            self.report(options, {"backups": rows}, [str(row["path"]) for row in rows] or ["There are no backups."])
        elif options["action"] == "verify":
            contents = backups.verify(options["file"])
            lines = [f"The backup is whole. Spaces: {', '.join(contents.spaces)}", contents.summary]
            self.report(options, {"ok": True, **_describe(contents)}, lines)
        elif options["action"] == "restore":
            folder = options["to"].expanduser().resolve()
            contents = backups.restore(options["file"], folder)
            data = {"path": str(folder), "database": "postgresql" if backups.restores_to_postgres() else "sqlite"}
            self.report(options, data | _describe(contents), restore_steps.list_steps(contents, folder))
        else:
            path = str(backups.create(data_folder(), with_credentials=options.get("with_credentials", False)))
            self.report(options, {"path": path}, [path])


def _describe(contents: backups.Contents) -> dict[str, Any]:
    return {
        "createdAt": iso(contents.taken_at),
        "spaces": contents.spaces,
        "accounts": contents.accounts,
        "hasCredentials": contents.has_credentials,
    }
