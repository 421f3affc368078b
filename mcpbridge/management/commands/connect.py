import os
import sys
from argparse import ArgumentParser
from getpass import getpass
from pathlib import Path
from typing import Any

from mcpbridge.connect import record, services
from mcpbridge.connect.services import Outcome
from mcpbridge.hooks.client import rules_files
from mcpbridge.hosts import HOSTS
from mcpbridge.remote.options import is_remote
from spaces import people
from spaces.lib import clones, launch
from spaces.lib.acting import acting_as
from spaces.lib.command import ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.options import add_json_option, add_space_option
from spaces.lib.shell import command
from spaces.search.embeddings import state as embeddings
from spaces.services import resolve_space


class Command(ProductCommand):
    help = "Set up an agent with the MCP server, the skill and the hooks."
    acts_as_a_person = False  # A laptop that uses a team server has no database in which to find one.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("host", nargs="?", choices=HOSTS, help=f"{', '.join(HOSTS)}; with none, lists those found")
        add_space_option(parser)
        parser.add_argument("--url", help="connect to this team server, in place of --space")
        parser.add_argument("--key", help="with --url, an agent key, or - to read it from stdin; else XINGXI_KEY")
        parser.add_argument("--project", type=Path, metavar="FOLDER", help="for this project only")
        parser.add_argument("--no-capture", action="store_true", help="record no prompts or answers")
        parser.add_argument("--no-background", action="store_true", help="have the hooks start no background server")
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and write nothing")
        parser.add_argument("--remove", action="store_true", help="take out what was put in")
        add_json_option(parser)

    def needs_data(self, options: dict[str, Any]) -> bool:
        return bool(options["host"]) and not (options["remove"] or is_remote(options))

    def handle(self, *_args: Any, **options: Any) -> None:
        if options["host"]:
            self.change_connection(options)
        elif options["remove"]:
            raise AppError(f"Name the host to disconnect. `{command('connect')}` lists them.")
        else:
            self.list_hosts(options)

    def list_hosts(self, options: dict[str, Any]) -> None:
        connections = record.load().connections
        found = {
            name: [each.space_title for each in connections if each.host == name]
            for name, host in HOSTS.items()
            if host.is_installed() or any(each.host == name for each in connections)
        }
        lines = [
            f"{name:16}{HOSTS[name].title:16}{'connected to ' + ', '.join(spaces) if spaces else 'not connected'}"
            for name, spaces in found.items()
        ]
        missing = ", ".join(name for name in HOSTS if name not in found)
        lines += [f"Not found on this computer: {missing}."] if missing else []
        lines.append(f"To connect one, run `{command('connect', 'HOST', '--space', 'SPACE')}`.")
        hosts = [{"host": name, "title": HOSTS[name].title, "spaces": spaces} for name, spaces in found.items()]
        self.report(options, {"hosts": hosts}, lines)

    def change_connection(self, options: dict[str, Any]) -> None:
        host = options["host"]
        project = options["project"]
        dry_run = options["dry_run"]
        choices = {"project": project, "capture": not options["no_capture"], "dry_run": dry_run}
        if options["remove"]:
            outcome = services.disconnect(host, project=project, dry_run=dry_run)
            if outcome.connection and not (dry_run or outcome.connection.remote or record.locate_file().exists()):
                launch.stop_background(data_folder().path)  # That was the last connection.
        elif is_remote(options):
            outcome = services.connect_remote(host, options["url"], _read_key(options["key"]), **choices)
        else:
            with acting_as(people.for_command(options["user"])):
                space = resolve_space(options["space"])
                background = launch.is_allowed() and not options["no_background"]
                outcome = services.connect(host, space, user=options["user"], background=background, **choices)
        changes: list[dict[str, Any]] = [
            {
                "file": str(change.write.path),
                "action": change.write.action,
                "entries": change.entries,
                "copy": str(change.write.copy) if change.write.copy and not dry_run else None,
            }
            for change in outcome.changes
        ]
        lines = []
        for change in changes:
            lines.append(f"{change['action']}  {change['file']}: {', '.join(change['entries'])}")
            lines += [f"        A copy is at {change['copy']}"] if change["copy"] else []
        lines += filter(None, [_describe_outcome(outcome, options), outcome.recorded, *outcome.notes])
        if not (options["remove"] or is_remote(options)):
            lines.append(_offer_rules(project or Path.cwd(), space.name))
        if not (options["remove"] or is_remote(options) or embeddings.get_choice()):
            lines.append(
                f"To match memories by meaning too, run `{command('semantic', 'enable')}` (a 220 MB download)."
            )
        data = {"host": host, "dryRun": dry_run, "changes": changes}
        self.report(options, data | {"recorded": outcome.recorded, "notes": outcome.notes}, lines)


def _offer_rules(folder: Path, space_name: str) -> str:
    root = clones.find_root(str(folder.absolute())) or folder.absolute()
    found = rules_files.read_all(root)
    line = command("rules", "import", root if found else "FOLDER", "--space", space_name)
    return f"To bring in the rules of {', '.join(found) or 'a CLAUDE.md or an AGENTS.md'}, run `{line}`."


def _read_key(given: str | None) -> str:
    if given is None:
        return os.environ.get("XINGXI_KEY", "")
    if given != "-":
        return given
    try:
        return getpass("Agent key: ") if sys.stdin.isatty() else sys.stdin.buffer.readline().decode(errors="replace")
    except EOFError:
        return ""


def _describe_outcome(outcome: Outcome, options: dict[str, Any]) -> str:
    if not outcome.connection:
        return "There is no such connection, so nothing was changed."
    if options["dry_run"]:
        return "This is a dry run: nothing was written."
    if options["remove"]:
        return f"{outcome.connection.title} is disconnected. What it recorded stays in the space."
    if not outcome.changes:
        return f"{outcome.connection.title} is already connected, so nothing was changed."
    return f"{outcome.connection.title} is connected, from its next session."
