from argparse import ArgumentParser
from typing import Any

from knowledge.recall.brief import build_brief
from mcpbridge.hooks.briefing import format_brief
from mcpbridge.pending import count_pending
from spaces.lib import repositories
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option, add_space_option
from spaces.services import resolve_space


class Command(ProductCommand):
    help = "Print what an agent is told as its session starts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repository", default="", help="its git URL, owner/name, folder or name")
        add_space_option(parser)
        add_json_option(parser)

    def handle(self, *_args: Any, **options: Any) -> None:
        space = resolve_space(options["space"])
        brief = build_brief(space, repositories.identify_typed(options["repository"]))
        text = format_brief(brief, count_pending(space)).text
        self.report(options, {"brief": text}, [text or "The brief is empty. Confirm a rule or a decision to fill it."])
