"""The items of `recall` as JSON, within a budget of characters."""

from collections.abc import Sequence

from changes.state.states import ChangeState, deduplicate_changes
from chat.models import Topic
from knowledge.recall.items import KIND_NAMES, RecallItem
from mcpbridge.output import results, shapes
from mcpbridge.output.results import Result
from spaces.lib.limits import shorten
from spaces.lib.lookup import make_ref
from spaces.lib.masking import mask
from spaces.lib.times import iso
from spaces.models import Record
from spaces.search.highlight import cut_excerpt
from spaces.search.hits import Hit

# An item's text is at most a sixth of the budget, within these bounds. `read` gives the rest.
SHORTEST_TEXT = 80
LONGEST_TEXT = 1_200
ITEMS_AT_LEAST = 6
QUESTION = 160
CHANGE_TEXT = 300
# Kept for the keys that are added after the budget is spent.
RESERVE = len(',"leftOut":1000')


def format_item(item: RecallItem, query: str, size: int) -> Result:
    record = item.record
    text = cut_excerpt(item.hit.text, query, size)
    shape: Result = {
        "ref": make_ref(record.uuid),
        "kind": KIND_NAMES[record.kind],
        "title": mask(item.title),
        "text": text,
    }
    labels = _build_labels(item, query) | {"truncated": not item.hit.is_whole or text != item.hit.text}
    labels["heading"] = item.hit.describe_heading(max(item.hit.text.find(text), 0))
    return shape | {"at": iso(record.at)} | {name: value for name, value in labels.items() if value}


def _build_labels(item: RecallItem, query: str) -> Result:
    record = item.record
    hit = item.hit
    labels: Result = {"repository": item.repository, "warning": item.warning}
    if record.kind == Record.Kind.MEMORY:
        labels |= {"knowledgeId": record.memory.number, "standing": record.memory.is_standing}
        labels |= shapes.format_colleague(record)
    elif record.kind == Record.Kind.ANSWER:
        labels |= {"speaker": "assistant", "question": cut_excerpt(item.question, query, QUESTION)}
    elif record.kind == Record.Kind.SUMMARY_ITEM:
        labels["speaker"] = record.summary_item.role
    elif record.kind == Record.Kind.SOURCE:
        place = shapes.place(record.current, hit.start, hit.end)
        labels |= {"speaker": place.get("speaker"), "page": place.get("page")} | shapes.format_author(record.source)
    labels |= _format_later_words(item.later)
    return labels | {"offset": hit.start, "changes": [make_ref(each.uuid) for each in item.changes]}


def _format_later_words(later: Hit | None) -> Result:
    return {"thenSaid": {"ref": make_ref(later.record.uuid), "text": shorten(later.text, CHANGE_TEXT)}} if later else {}


def _format_change(change_state: ChangeState, repository: str) -> Result:
    whole = shapes.format_change(change_state)
    kept: Result = {
        name: whole[name] for name in ("kind", "meaning", "effectiveAt", "state", "saidByColleague") if name in whole
    }
    texts: Result = {
        name: shorten(whole[name], CHANGE_TEXT) for name in ("title", "body", "otherSide") if name in whole
    }
    if change_state.carried:  # It stands for a memory.
        texts["body"] = shorten(whole["body"], LONGEST_TEXT)
    if len(texts["body"]) < len(" ".join(whole["body"].split())):
        texts["truncated"] = True
    place = shapes.format_other_repository(change_state, repository)
    later = _format_later_words(change_state.later)
    return {"id": whole["id"], "ref": make_ref(change_state.uuid), **texts, **kept, **place, **later}


class Budget:
    """A result that is filled for as long as its JSON fits."""

    def __init__(self, characters: int, pending: int, repository: str) -> None:
        self.characters = characters
        self.repository = repository
        self.items: list[RecallItem] = []
        self.changes: list[ChangeState] = []
        self.result: Result = {"items": [], "changes": [], "pending": pending}

    def fill(self, items: Sequence[RecallItem], changes: Sequence[ChangeState], query: str) -> Result:
        """The changes go first, in up to half of the room. An item goes only together with its own."""
        for position, change_state in enumerate(changes):
            self.add([], [change_state], self.characters // 2 if position else self.characters)
        size = min(max(self.characters // ITEMS_AT_LEAST, SHORTEST_TEXT), LONGEST_TEXT)
        for item in items:
            if any(
                self.add([format_item(item, query, each)], item.changes, self.characters) for each in (size, size // 3)
            ):
                self.items.append(item)
            elif query:
                break  # A worse match must not take a better one's place.
        left_out = (
            len(items) - len(self.items) + len(deduplicate_changes([*self.changes, *changes])) - len(self.changes)
        )
        return self.result | ({"leftOut": left_out} if left_out else {})

    def add_topics(self, topics: Sequence[Topic]) -> None:
        """They take up to a third of the room, before it is filled."""
        shown = [shapes.format_topic(topic) for topic in topics]
        while shown and len(results.as_json({"topics": shown})) > self.characters // 3:
            shown.pop()
        self.result["topics"] = shown

    def add(self, items: list[Result], changes: Sequence[ChangeState], room: int) -> bool:
        known = {each.change.pk for each in self.changes}
        new = [each for each in changes if each.change.pk not in known]
        grown = self.result | {
            "items": [*self.result["items"], *items],
            "changes": [*self.result["changes"], *(_format_change(each, self.repository) for each in new)],
        }
        if fits := len(results.as_json(grown)) + RESERVE <= room and results.count_bytes(grown) <= results.ROOM:
            self.result = grown
            self.changes = [*self.changes, *new]
        return fits
