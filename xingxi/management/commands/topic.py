from argparse import ArgumentParser
from typing import Any

from chat.models import Topic
from chat.topics import services
from mcpbridge.output.shapes import format_topic
from spaces.lib.command import ProductCommand
from spaces.lib.options import add_json_option, add_space_option
from spaces.services import resolve_space


class Command(ProductCommand):
    help = "List or close what is still open in a companion space."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        listing = actions.add_parser("list", help="list the open topics, by their day")
        listing.add_argument("--all", action="store_true", help="list the closed ones too")
        closing = actions.add_parser("close", help="close a topic")
        closing.add_argument("id", help="its id, as the list shows it")
        for action in (listing, closing):
            add_space_option(action)
            add_json_option(action)

    def handle(self, *_args: Any, **options: Any) -> None:
        space = resolve_space(options["space"])
        if options["action"] == "close":
            services.close(topic := services.get_topic(space, options["id"]))
            self.report(options, {"id": str(topic.uuid), "state": topic.state}, ["Closed."])
            return
        topics = services.list_standing(space, among=services.list_topics(space) if options["all"] else None)
        none = "Nothing is open." if space.is_companion else "Only a companion space has topics."
        self.report(options, {"topics": list(map(format_topic, topics))}, list(map(_describe, topics)) or [none])


def _describe(topic: Topic) -> str:
    return f"{str(topic.uuid)[:8]}  {topic.state:8}{topic.day or ''!s:12}{' '.join(topic.text.split())}"
