"""Any item whole, for `read`."""

from changes.coverage import answers
from changes.coverage.beside import find_changes_on, find_quoted
from changes.coverage.ties import ShownPassage
from changes.state import states
from changes.state.states import (
    ChangeState,
    Covered,
    find_covered_passages,
    find_current_changes,
    select_changes_touching,
)
from knowledge.recall.items import KIND_NAMES
from knowledge.recall.rejections import Rejections
from mcpbridge.output import results, shapes
from mcpbridge.output.results import Result
from spaces import quotes, visibility
from spaces.lib.errors import NotFoundError
from spaces.lib.lookup import make_ref
from spaces.lib.sentences import find_spans_outside
from spaces.lib.times import iso
from spaces.models import Record, Space
from spaces.search.hits import Hit
from spaces.text.outgoing import mask_heading, mask_passage

Kind = Record.Kind

WINDOW_ROOM, CHANGES_ROOM = 16_000, 12_000  # bytes
TURNS_AROUND = 2
TURN_CHARACTERS = 800


def read(space: Space, record: Record, offset: int) -> Result:
    if record.kind == Kind.CHANGE:
        change_state = states.get_state(states.get_change(space, record.uuid))
        whole = shapes.format_change(change_state)
        return {
            "ref": make_ref(record.uuid),
            "kind": "change",
            "text": whole["body"],
            "currentChange": whole,
            "nextOffset": None,
        }
    if record.kind not in KIND_NAMES or visibility.is_hidden(space, record):
        raise NotFoundError("That item has been deleted, or recall is off for its conversation.")
    window = results.cut_window(record.current, offset, WINDOW_ROOM)
    hit = Hit(record, offset, window.end, record.current.body[offset : window.end], is_whole=False)
    current = find_current_changes(space, [record.pk]).get(record.pk) if record.kind != Kind.SOURCE else None
    details, changes = DETAILS[Kind(record.kind)](space, hit)
    return {
        "ref": make_ref(record.uuid),
        "kind": KIND_NAMES[record.kind],
        "title": mask_heading(record.current),
        "text": window.text,
        "at": iso(record.at),
        **details,
        "currentChange": shapes.format_current_change(current),
        **shapes.format_changes(states.deduplicate_changes(changes), CHANGES_ROOM),
        "nextOffset": window.next_offset,
    }


def _read_memory(space: Space, hit: Hit) -> tuple[Result, list[ChangeState]]:
    memory = hit.record.memory
    details = {"knowledgeId": memory.number, "memoryKind": memory.kind, "status": memory.status}
    details |= {"standing": memory.is_standing, "repository": memory.repository, **shapes.format_cautions(memory)}
    cited, changes = _format_quotes(space, hit.record)
    return details | cited, changes


def _read_summary_item(space: Space, hit: Hit) -> tuple[Result, list[ChangeState]]:
    item = hit.record.summary_item
    cited, changes = _format_quotes(space, hit.record)
    return {"speaker": item.role, "status": item.summary.status, **cited}, changes


def _format_quotes(space: Space, owner: Record) -> tuple[Result, list[ChangeState]]:
    citations = list(quotes.evidence().filter(owner=owner))
    cited = [shapes.format_evidence(each, shapes.QUOTES_ROOM // len(citations)) for each in citations]
    return {"quotes": cited}, find_changes_on(space, [find_quoted(citations)])[0]


def _read_source(space: Space, hit: Hit) -> tuple[Result, list[ChangeState]]:
    source = hit.record.source
    version = hit.record.current
    details = {"origin": shapes.format_origin(source), **shapes.format_author(source)}
    if hit.record.replaced_by:
        details["warning"] = f"Its file has changed since. The latest text is {make_ref(hit.record.replaced_by.uuid)}."
    elif source.is_withdrawn:
        details["warning"] = "This explains a change that is not in force, so do not take it as fact."
    elif source.is_gone:
        details["warning"] = "Its file has been removed since, so it may be out of date."
    return details, find_changes_on(space, [[ShownPassage(version, hit.start, hit.end, hit.text)]])[0]


def _read_turn(space: Space, hit: Hit) -> tuple[Result, list[ChangeState]]:
    """The turns around a message or an answer. They were not asked for, so what is covered in them is left out."""
    record = hit.record
    turns = Record.objects.filter(thread=record.thread, kind__in=[Kind.MESSAGE, Kind.ANSWER]).select_related("current")
    before = list(turns.filter(position__lt=record.position).order_by("-position")[:TURNS_AROUND])[::-1]
    after = list(turns.filter(position__gt=record.position).order_by("position")[:TURNS_AROUND])
    shown = [Hit.opening(each, TURN_CHARACTERS) for each in (*before, *after)]
    covered = find_covered_passages(space, [each.record.pk for each in (hit, *shown)])
    replies = [each for each in (hit, *shown) if each.record.kind == Kind.ANSWER]
    changes = [change for pk in covered for change in select_changes_touching(covered, pk)]
    changes += [change for group in answers.find_answer_changes(space, replies) for change in group]
    rejections = Rejections(space)
    around = [_turn_shape(each, covered) | shapes.format_rejection(rejections, each) for each in shown]
    repository = record.thread.repository if record.thread else ""
    details = {"speaker": _name_speaker(record), "repository": repository}
    details |= shapes.format_rejection(rejections, hit)
    return details | {"before": around[: len(before)], "after": around[len(before) :]}, changes


def _name_speaker(turn: Record) -> str:
    return "user" if turn.kind == Kind.MESSAGE else "assistant"


def _turn_shape(hit: Hit, covered: Covered) -> Result:
    covers = [(row.start, row.end or hit.end) for row, _change in covered.get(hit.record.pk, ())]
    kept = find_spans_outside(hit.text, covers) if covers else [(0, hit.end)]
    text = " ".join(mask_passage(hit.record.current, start, hit.text[start:end]) for start, end in kept)
    if covers:
        text = f"{text} ⟦Something here no longer stands; see changes.⟧".lstrip()
    shape = {
        "ref": make_ref(hit.record.uuid),
        "speaker": _name_speaker(hit.record),
        "text": text,
        "at": iso(hit.record.at),
    }
    return shape | ({} if hit.is_whole else {"truncated": True})


DETAILS = {
    Kind.MEMORY: _read_memory,
    Kind.SUMMARY_ITEM: _read_summary_item,
    Kind.SOURCE: _read_source,
    Kind.MESSAGE: _read_turn,
    Kind.ANSWER: _read_turn,
}
