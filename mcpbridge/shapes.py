"""The JSON shapes that several tools share."""

from collections.abc import Sequence
from typing import Any

from changes.recall import Recalled
from knowledge.models import Memory
from mcpbridge import results
from mcpbridge.registry import Result
from spaces.models import Citation, Job, Space, Version
from spaces.search.engine import Hit
from xingxi.lib.times import iso

# Bytes, chosen so that one memory with twelve quotes always fits in a result.
BODY_ROOM = 10_000
QUOTES_ROOM = 9_000
SURROUNDINGS_ROOM = 400


def space(space: Space) -> Result:
    return {
        "id": str(space.uuid),
        "name": space.name,
        "kind": space.kind,
        "description": space.description,
        "sample": space.is_sample,
    }


def recalled(name: str, items: Sequence[Result], found: Recalled, offset: int, **beside: Any) -> Result:
    return results.listing(name, items, offset, changes=[], **beside)


def place(version: Version, start: int, end: int) -> Result:
    where = {"speaker": version.speaker_at(start, end), "page": version.page_at(start, end)}
    return {"start": start, "end": end} | {name: value for name, value in where.items() if value}


def passage(hit: Hit) -> Result:
    version = hit.record.current
    return {"sourceId": str(hit.record.uuid), "title": version.title, "quote": hit.text} | place(
        version, hit.start, hit.end
    )


def evidence(citation: Citation, room: int) -> Result:
    return {
        "sourceId": str(citation.version.record.uuid),
        "title": citation.version.title,
        **results.excerpt("quote", citation.quote, room),
        **place(citation.version, citation.start, citation.end),
    }


def surroundings(citations: Sequence[Any]) -> list[Result]:
    """Of the citations from `quotes.in_context`."""
    return [
        evidence(citation, QUOTES_ROOM // len(citations))
        | {
            "before": results.cut(citation.before[::-1], SURROUNDINGS_ROOM)[::-1],
            "after": results.cut(citation.after, SURROUNDINGS_ROOM),
        }
        for citation in citations
    ]


def entry(memory: Memory, body: str) -> Result:
    citations = memory.record.citations.all()
    return {
        "id": str(memory.record.uuid),
        "knowledgeId": memory.number,
        "title": memory.title,
        **results.excerpt("body", body, BODY_ROOM),
        "kind": memory.kind,
        "status": memory.status,
        "revision": memory.revision,
        "evidence": [evidence(citation, QUOTES_ROOM // len(citations)) for citation in citations],
        "updatedAt": iso(memory.updated_at),
    }


def job(job: Job) -> Result:
    progress = {"done": job.done, "total": job.total}
    return {"id": str(job.uuid), "status": job.status, "progress": progress, "error": job.error or None, **job.result}
