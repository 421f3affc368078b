from argparse import ArgumentParser
from typing import Any

from knowledge import suggestions
from spaces.lib import shell
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option, add_space_option
from spaces.models import Space
from spaces.services import resolve_space


class Command(ProductCommand):
    help = "Propose memories from your own plain statements in conversations. It needs no model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_space_option(parser)
        add_json_option(parser)

    def handle(self, *_args: Any, **options: Any) -> None:
        space = resolve_space(options["space"])
        made = suggestions.suggest(space)
        lines = [f"{memory.kind:12}{memory.title}" for memory in made]
        self.report(options, {"proposed": len(made)}, [*lines, _outcome(space, len(made))])


def _outcome(space: Space, proposed: int) -> str:
    if not space.chat_recall:
        return "Nothing was read, because this space's chat recall is off."
    review = shell.command("review", "list", "--space", space.name)
    if suggestions.count_waiting(space) >= suggestions.LIMIT:
        return f"Proposed {proposed}. At most {suggestions.LIMIT} wait at a time, so decide some for more: `{review}`."
    return f"Proposed {proposed}. See `{review}`." if proposed else "No new statement was found in your messages."
