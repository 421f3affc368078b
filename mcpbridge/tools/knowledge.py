from typing import Annotated, Literal

from django.db.models import Q, prefetch_related_objects
from pydantic import Field

from changes.recall import Recalled
from changes.state.states import find_current_changes
from knowledge import compilation, memories, sources
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Source
from knowledge.recall.owners import attach_owners
from mcpbridge.output import results, shapes
from mcpbridge.output.results import Result
from mcpbridge.tools.arguments import Arguments
from mcpbridge.tools.recalls import logged_recall
from mcpbridge.tools.registry import Before, Group, Limit, Offset, Query, Time
from spaces import jobs, quotes, visibility
from spaces.lib import limits
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.lookup import find
from spaces.lib.pagination import paginate
from spaces.models import Space
from spaces.models.actor import Actor
from spaces.text.outgoing import mask_heading, mask_repeats

group = Group("knowledge")

MemoryKind = Literal["concept", "decision", "question", "preference", "experience", "agreement", "rule", "workflow"]


class Evidence(Arguments):
    source_id: str
    quote: str = Field(description="One continuous passage, word for word")


@group.tool(read_only=True)
def space_list(spaces: list[Space], offset: Offset = 0) -> Result:
    """List the spaces. Nothing is shared between them."""
    return results.format_listing("spaces", [shapes.format_space(space) for space in spaces], offset)


@group.tool(keeps_private="body")
def wiki_ingest(space: Space, caller: Actor, title: str, body: str, origin: str = "") -> Result:
    """Save text as an immutable source that memories can cite. The same title and text returns the existing one."""
    source, _is_new = sources.add_source(space, title, body, Source.Channel.AGENT, origin=origin, actor=caller)
    return {"id": str(source.record.uuid), "title": source.title}


@group.tool(read_only=True)
def source_search(
    space: Space,
    caller: Actor,
    query: Query = "",
    limit: Limit = 8,
    as_of: Time | None = None,
    offset: Offset = 0,
    before: Before = None,
) -> Result:
    """Search the sources, in Chinese or English. Passages are raw material, not confirmed facts.
    With no query, it pages through them all."""
    if query.strip():
        if before:
            raise AppError("`before` pages through all sources. Leave out either it or the query.")
        return _passages_result(logged_recall(space, caller, "source_search", query, limit, as_of), offset)
    page = paginate(sources.searchable(space), "at", before, limit)
    found = logged_recall(space, caller, "source_search", "", limit, as_of, Q(record__in=page.rows))
    # A cursor already points past what was shown, so an offset on top of it would skip sources.
    result = _passages_result(found, 0 if before else offset)
    shown = result.pop("nextOffset", limit) if before else result.get("nextOffset", limit)
    return result | {"nextBefore": page.first(shown).next_before}


def _passages_result(found: Recalled, offset: int) -> Result:
    attach_owners([hit.record for hit in found.hits])
    passages = [shapes.format_passage(hit) | shapes.format_changes_beside(changes) for hit, changes in found.rows]
    return shapes.format_recalled(
        "passages", passages, found, offset, note="Raw material that the owner has not confirmed."
    )


@group.tool(read_only=True)
def source_read(space: Space, source_id: str, offset: Offset = 0) -> Result:
    """Read a source, a window at a time."""
    # The `sourceId` of a memory's evidence can be a message's.
    record = find(space.records.filter(kind__in=memories.CITABLE_KINDS), source_id)
    if visibility.is_hidden(space, record):
        raise NotFoundError("Recall is off for that conversation.")
    body, _end, next_offset = results.cut_window(record.current, offset, 40_000)
    return {
        "id": str(record.uuid),
        "title": mask_heading(record.current),
        "origin": "" if record.thread else shapes.format_origin(record.source),
        **({"speaker": "user"} if record.thread else shapes.format_author(record.source)),
        "body": body,
        "truncated": next_offset is not None,
        "nextOffset": next_offset,
    }


@group.tool()
def memory_propose(
    space: Space,
    caller: Actor,
    title: str,
    body: str,
    kind: MemoryKind,
    evidence: Annotated[list[Evidence], Field(min_length=1, max_length=limits.QUOTES_PER_MEMORY)],
) -> Result:
    """Propose one durable claim, with quotes from sources. It is not recalled until the owner confirms it.
    Do not propose again what recall gave you. `changes` lists any that retired the same statement."""
    finders = {
        source_id: quotes.QuoteFinder(sources.get_source(space, source_id).record.current)
        for source_id in {item.source_id for item in evidence}
    }
    found = [finders[item.source_id].find(item.quote) for item in evidence]
    title, body = (mask_repeats(text, *(each.version for each in found)) for text in (title, body))
    memory = memories.propose(space, Wording(title, body, kind), found, Memory.Author.AGENT, actor=caller)
    return {
        "id": str(memory.record.uuid),
        "knowledgeId": memory.number,
        "status": memory.status,
        "revision": memory.revision,
        **shapes.format_contradictions(memory),
    }


@group.tool(read_only=True)
def context_get(
    space: Space, caller: Actor, query: Query = "", limit: Limit = 8, as_of: Time | None = None, offset: Offset = 0
) -> Result:
    """Recall confirmed memories with their evidence. Call it before answering anything that the owner may have
    recorded."""
    found = logged_recall(space, caller, "context_get", query, limit, as_of)
    records = [hit.record for hit in found.hits]
    attach_owners(records)
    prefetch_related_objects(records, quotes.prefetch_evidence())
    entries = [
        shapes.format_entry(hit.record.memory, hit.text) | shapes.format_changes_beside(changes)
        for hit, changes in found.rows
    ]
    return shapes.format_recalled("entries", entries, found, offset)


@group.tool(read_only=True)
def knowledge_read(space: Space, entry_id: str, offset: Offset = 0) -> Result:
    """Read one memory whole, with each quote in its surroundings. Only status `accepted` is confirmed,
    and one with a currentChange no longer stands."""
    memory = memories.get_memory(space, entry_id)
    prefetch_related_objects([memory.record], quotes.prefetch_evidence())
    body, _end, next_offset = results.cut_window(memory.record.current, offset, shapes.BODY_ROOM)
    return {
        "entry": shapes.format_entry(memory, body) | {"truncated": next_offset is not None},
        "nextOffset": next_offset,
        "sources": shapes.format_surroundings(list(quotes.get_context(memory.record))),
        "currentChange": shapes.format_current_change(find_current_changes(space, [memory.pk]).get(memory.pk)),
    }


@group.tool(calls_model=True)
def wiki_compile(space: Space, source_id: str) -> Result:
    """Have the owner's model propose memories from a source, for review. It spends tokens. Poll job_status."""
    return shapes.format_job(compilation.start(sources.get_source(space, source_id)))


@group.tool(read_only=True)
def job_status(space: Space, job_id: str) -> Result:
    """Read a job's status and progress."""
    return shapes.format_job(jobs.get_job(space, job_id))
