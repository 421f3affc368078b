from typing import Literal

from pydantic import Field

from changes import services
from changes.recall import Recall
from changes.state import states
from changes.state.states import directory
from chat import summaries
from knowledge.experience import recall_log
from knowledge.proposals import propose_in_part
from knowledge.suggestions import Part
from mcpbridge.output import results, shapes
from mcpbridge.output.results import Result
from mcpbridge.tools.arguments import Arguments
from mcpbridge.tools.registry import Before, Group, Limit, Offset, Query, Time
from spaces import quotes
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.pagination import paginate
from spaces.models import Record, Space
from spaces.models.actor import Actor
from spaces.review.gate import check_revision
from spaces.text.outgoing import mask_repeats

group = Group("changes")

RECORD_KINDS = {"knowledge": Record.Kind.MEMORY, "conversation": Record.Kind.MESSAGE, "source": Record.Kind.SOURCE}


class Target(Arguments):
    kind: Literal["knowledge", "conversation", "summary"]
    id: str = Field(description="Of the memory, the user's message or the summary")
    revision: int = Field(description="As recalled; 0 for a message")
    position: int | None = Field(None, ge=0, le=99, description="Of the summary's item")
    quote: str | None = Field(None, description="The passage of the message that no longer stands; default all")


class Evidence(Arguments):
    kind: Literal["source", "conversation"]
    id: str = Field(description="Of the source or the user's message")
    quote: str = Field(description="Word for word")


def _get_record_of_kind(space: Space, kind: str, record_id: str) -> Record:
    record = services.get_record(space, record_id)
    if record.kind != RECORD_KINDS[kind]:
        raise AppError(f"That id is not of kind {kind!r}. The assistant's words are never a target or evidence.")
    return record


def _resolve_target(space: Space, target: Target) -> tuple[Record, int | None]:
    """The target's record, and the revision of it that the agent read. A summary has one revision for all its items."""
    if target.kind != "summary":
        return _get_record_of_kind(space, target.kind, target.id), target.revision
    summary = summaries.get_summary(space, target.id)
    if target.position is None or not (item := summary.items.filter(position=target.position).first()):
        raise NotFoundError("Give the position of one of the summary's items, as summary_read lists them.")
    check_revision(target.revision, summary.revision)
    return item.record, None


@group.tool()
def memory_change_propose(
    space: Space,
    caller: Actor,
    kind: Literal["correction", "change", "conflict"],
    title: str,
    body: str,
    target: Target,
    source: Evidence,
    effective_at: Time | None = None,
) -> Result:
    """Propose that a statement no longer stands: `correction` (it was wrong), `change` (true until effectiveAt) or
    `conflict` (unresolved). The body says what holds instead. It counts only once the owner confirms it."""
    evidence = quotes.QuoteFinder(_get_record_of_kind(space, source.kind, source.id).current).find(source.quote)
    title, body = (mask_repeats(text, evidence.version) for text in (title, body))
    statement = services.Statement(kind, title, body, effective_at)
    record, revision = _resolve_target(space, target)
    if target.quote and target.kind != "conversation":
        raise AppError("Only a message is covered in part. Leave out target.quote.")
    old = quotes.QuoteFinder(record.current).find(target.quote) if target.quote else None
    # Of a message, the caller says which part, and no quote means all of it.
    quoted = Part((old.start, old.end), old.text) if old else Part(None, record.current.body)
    part = None if record.kind == Record.Kind.MEMORY else quoted
    change = propose_in_part(statement, record, evidence, part=part, actor=caller, revision=revision)
    return shapes.format_change(states.get_state(change))


@group.tool(read_only=True)
def memory_change_list(
    space: Space,
    status: Literal["all", "pending", "accepted", "archived", "unavailable"] = "all",
    before: Before = None,
) -> Result:
    """List changes, the latest first."""
    page = paginate(directory(space, status), "created_at", before, 50)
    shaped = {each.change: shapes.format_change(each) for each in states.get_states(page)}
    return results.format_page("items", page, shaped.__getitem__)


@group.tool(read_only=True)
def memory_change_read(space: Space, change_id: str) -> Result:
    """Read a change, with the old text and the evidence."""
    found = states.get_state(states.get_change(space, change_id))
    citation = None if found.is_hidden else quotes.evidence().filter(owner=found.change.record).first()
    evidence = citation and {
        "kind": "conversation" if citation.version.record.thread else "source",
        "id": str(citation.version.record.uuid),
        "quote": shapes.quote(citation),
    }
    return shapes.format_change(found) | {
        "old": results.cut_excerpt("text", shapes.format_old_text(found), 30_000),
        "evidence": evidence,
    }


@group.tool(read_only=True)
def memory_change_recall(
    space: Space, caller: Actor, query: Query = "", limit: Limit = 6, as_of: Time | None = None, offset: Offset = 0
) -> Result:
    """Recall the changes in force, by the old wording or the new."""
    found = Recall(space, query).find_changes(limit, as_of)
    recall_log.log(space, caller, "memory_change_recall", query, (recall_log.Served(c.change.pk, False) for c in found))
    return results.format_listing("changes", list(map(shapes.format_change, found)), offset)
