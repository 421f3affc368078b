from argparse import ArgumentParser
from typing import Any

from changes.recall import Recall
from changes.state.states import ChangeState, deduplicate_changes
from knowledge.recall.items import RecallItem, mask_items
from knowledge.recall.ranking import recall_items
from mcpbridge.calls import call_tool
from mcpbridge.output.items import LONGEST_TEXT, format_item
from spaces.lib import limits
from spaces.lib.command import ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.limits import shorten
from spaces.lib.options import add_json_option, add_space_option
from spaces.lib.repositories import identify_typed
from spaces.lib.shell import command
from spaces.lib.times import iso
from spaces.models import Record
from spaces.models.actor import OWNER
from spaces.search.highlight import cut_excerpt
from spaces.search.index import rebuilding
from spaces.services import resolve_space

# For `--json`, the result of each tool that searches one kind, by the name of its list.
TOOLS = {
    "entries": "context_get",
    "passages": "source_search",
    "messages": "conversation_recall",
    "changes": "memory_change_recall",
}
LABELS = {
    Record.Kind.MEMORY.value: "confirmed memory",
    Record.Kind.MESSAGE.value: "you said",
    Record.Kind.ANSWER.value: "an assistant answered",
    Record.Kind.SUMMARY_ITEM.value: "summary",
    Record.Kind.SOURCE.value: "source",
}
EXCERPT = 240


class Command(ProductCommand):
    help = "Search memories, past words, answers and sources, ranked together."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query")
        parser.add_argument("--limit", type=int, default=8, help="the most results")
        parser.add_argument("--repository", default="", help="rank its conversations first, without others' rules")
        add_space_option(parser)
        add_json_option(parser)

    def handle(self, *_args: Any, **options: Any) -> None:
        space = resolve_space(options["space"])
        query = options["query"]
        limit = options["limit"]
        if not 1 <= limit <= limits.RECALL:
            raise AppError(f"The limit must be from 1 to {limits.RECALL}.")
        found = recall_items(
            Recall(space, query), limit, repository=identify_typed(options["repository"]), with_weak=True
        )
        if (percent := rebuilding.percent_done()) is not None:
            self.stderr.write(f"The index is {percent}% rebuilt, so this may miss things. Run `{command('reindex')}`.")
        if options["json"]:
            arguments = {"query": query, "limit": limit}
            by_kind = {key: call_tool(tool, arguments, space, actor=OWNER)[key] for key, tool in TOOLS.items()}
            self.write_json(
                {"items": [format_item(item, query, LONGEST_TEXT) for item in mask_items(found.items)], **by_kind}
            )
            return
        changes = deduplicate_changes([*(each for item in found.items for each in item.changes), *found.changes])
        lines = [*map(_describe_change, changes), *(_describe_item(item, query) for item in found.items)]
        self.report(options, None, lines or ["Nothing found."])


def _describe_change(state: ChangeState) -> str:
    head = f"[change, effective {iso(state.change.effective_at)[:10]}]"
    return f"{head} {state.meaning}\n    {shorten(state.body, EXCERPT)}"


def _describe_item(item: RecallItem, query: str) -> str:
    speaker = f"of the {item.record.summary_item.role}'s words" if item.record.kind == Record.Kind.SUMMARY_ITEM else ""
    labels = [f"{LABELS[item.record.kind]} {speaker}".strip(), iso(item.record.at)[:10], item.repository]
    excerpt = cut_excerpt(item.hit.text, query, EXCERPT)
    page = item.record.current.page_at(item.hit.start, item.hit.end)
    labels += [f"page {page}" if page else "", item.hit.describe_heading(item.hit.text.find(excerpt))]
    texts = [shorten(excerpt, EXCERPT), item.warning]
    return "\n    ".join([f"[{', '.join(filter(None, labels))}] {item.title}", *filter(None, texts)])
