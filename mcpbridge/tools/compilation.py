from typing import Annotated, Any, Literal

from pydantic import Field, SkipValidation

from changes.coverage.repeats import find_contradicting_changes
from changes.services import get_record
from knowledge.compilation import agent
from knowledge.compilation.claims import Claim, Outcome
from knowledge.compilation.parts import Part
from knowledge.memories import duplicates
from mcpbridge.output import results, shapes
from mcpbridge.output.results import Result
from mcpbridge.tools.arguments import Arguments
from mcpbridge.tools.knowledge import MemoryKind
from mcpbridge.tools.registry import Group
from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.lib.lookup import make_ref
from spaces.lib.times import iso
from spaces.models import Record, Space
from spaces.models.actor import Actor

group = Group("everyday")

# Bytes, chosen so that they fit in a result beside the longest part, and for each of twenty claims.
SIMILAR_ROOM = 10_000
CHANGES_ROOM = 2_500


class Claimed(Arguments):
    title: str
    body: str
    kind: MemoryKind
    quotes: list[str] = Field(description="Verbatim from the part")
    always: bool = False
    replaces: str = Field("", description="The ref of a memory that it contradicts")
    how: Literal["correction", "change", "conflict"] = "change"


@group.tool()
def compile_next(space: Space) -> Result:
    """Take the next part of the owner's notes and conversations, when asked to compile them into memories.
    Answer each with compile_submit. `similar` is confirmed already."""
    if not (taken := agent.lease_next_part(space)):
        remaining = agent.count_remaining_parts(space)
        note = {"note": "The rest is handed out. It comes round again if it is abandoned."} if remaining else {}
        return {"partId": None, "title": "", "text": "", "similar": [], "remaining": remaining, **note}
    assignment, part = taken
    similar = [
        shapes.format_similar(hit, duplicates.SHOWN) for hit in duplicates.find_similar_to_text(space, part.text)
    ]
    return {
        "partId": make_ref(assignment.uuid),
        "title": part.title,
        **_provenance(part),
        "text": part.text,
        "similar": results.take_fitting(similar, SIMILAR_ROOM),
        "remaining": agent.count_remaining_parts(space),
    }


def _provenance(part: Part) -> Result:
    if len(part.items) > 1:
        return {"note": "Several short notes or conversations, each under its title."}
    record = part.items[0].record
    if record.thread:
        return {"kind": "said"} | ({"repository": record.thread.repository} if record.thread.repository else {})
    path = {"path": shapes.format_origin(record.source)} if record.source.origin else {}
    return {"kind": "source", "at": iso(record.at), **path, **shapes.format_author(record.source)}


@group.tool()
def compile_submit(
    space: Space,
    caller: Actor,
    part_id: str,
    # Each is checked by itself, so that one fault does not cost the batch.
    memories: Annotated[list[SkipValidation[Claimed]], Field(max_length=limits.CLAIMS)],
) -> Result:
    """Propose what will last from a part, one claim each, and mark it done. Few or none is fine.
    A refused claim can be sent again."""
    outcomes = agent.submit(space, part_id, [_parse_claim(space, each) for each in memories], caller)
    return {"results": [_result(space, each) for each in outcomes], "remaining": agent.count_remaining_parts(space)}


def _parse_claim(space: Space, data: Any) -> Claim | Outcome:
    try:
        values, _ignored = Claimed.parse(data)
        ref = values.pop("replaces")
        return Claim(**values, replaces=get_record(space, ref) if ref else None)
    except AppError as error:
        return Outcome.refusal(error)


def _result(space: Space, outcome: Outcome) -> Result:
    if not (record := outcome.record):
        return {"status": outcome.status.value, "reason": outcome.reason}
    against = find_contradicting_changes(space, record) if record.kind == Record.Kind.MEMORY else []
    warning = shapes.format_changes(against, CHANGES_ROOM) if against else {}
    return {"status": outcome.status.value, "ref": make_ref(record.uuid), **warning}
