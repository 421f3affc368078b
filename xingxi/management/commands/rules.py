from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from spaces.lib import repositories, shell
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option, add_space_option
from spaces.models import Space
from spaces.services import resolve_space
from xingxi.rules import exporting, importing


class Command(ProductCommand):
    help = "Propose what CLAUDE.md, AGENTS.md and their like say, or write the confirmed rules as Markdown."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        take = actions.add_parser("import", help="propose the rules in a clone's files, and Claude Code's notes on it")
        take.add_argument("folder", type=Path)
        give = actions.add_parser("export", help="print the confirmed rules that hold in a repository")
        give.add_argument("--repository", default=".", help="its git URL, owner/name or folder; by default, this one")
        give.add_argument("--to", type=Path, metavar="FILE", help="write them in a marked block of this file")
        for action in (take, give):
            add_space_option(action)
            add_json_option(action)

    def handle(self, *_args: Any, **options: Any) -> None:
        space = resolve_space(options["space"])
        if options["action"] == "import":
            self.import_folder(space, options)
        else:
            self.export(space, repositories.identify_typed(options["repository"]), options)

    def import_folder(self, space: Space, options: dict[str, Any]) -> None:
        outcome = importing.import_folder(space, options["folder"])
        lines = [f"{memory.kind:12}{memory.title}" for memory in outcome.proposed]
        lines += [f"Skipped {place}: {reason}" for place, reason in outcome.skipped]
        if outcome.files:
            lines.append(f"Read {', '.join(outcome.files)}. New: {len(outcome.proposed)}. Known: {outcome.known}.")
        elif not outcome.skipped:
            lines.append("There is no CLAUDE.md, AGENTS.md, GEMINI.md or other rules file there.")
        if outcome.flagged:
            lines.append(
                f"Confirmed memories whose lines have gone, and which are flagged for review: {outcome.flagged}."
            )
        if outcome.proposed:
            lines.append(f"They wait in Review: see `{shell.command('review', 'list', '--space', space.name)}`.")
        skipped = [{"place": place, "reason": reason} for place, reason in outcome.skipped]
        counts = {"proposed": len(outcome.proposed), "known": outcome.known, "flagged": outcome.flagged}
        self.report(options, counts | {"files": outcome.files, "skipped": skipped}, lines)

    def export(self, space: Space, repository: str, options: dict[str, Any]) -> None:
        if not exporting.is_known(space, repository):
            self.stderr.write(f"No memory belongs to {repository}, so these are only the rules for every repository.")
        if options["to"]:
            path = options["to"].expanduser().absolute()
            count, removed = exporting.write_block(space, repository, path)
            lines = [f"Rules in the block of {path}: {count}.", *(f"No longer in it: {each}" for each in removed)]
            self.report(options, {"rules": count, "path": str(path), "removed": removed}, lines)
        else:
            rules = exporting.list_rules(space, repository)
            text = exporting.format_rules(rules)
            self.report(options, {"rules": len(rules), "markdown": text}, text.splitlines())
