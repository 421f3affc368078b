"""The JSON shapes that several tools share."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from changes.coverage.repeats import find_contradicting_changes
from changes.models import Change
from changes.recall import Recalled
from changes.state.states import ChangeState
from chat.models import Topic
from chat.topics.services import mask_sentence
from knowledge.memories.scope import name_other_repository
from knowledge.models import Memory, Source
from knowledge.recall.rejections import Rejections
from knowledge.recall.speakers import name_change_speaker, name_other_speaker
from knowledge.sources.file_names import find_mail_path
from mcpbridge.output import results, speakers
from mcpbridge.output.results import Result
from spaces.lib import limits
from spaces.lib.lookup import make_ref
from spaces.lib.masking import MARKS, PRIVATE_MARK, mask
from spaces.lib.times import iso
from spaces.models import Citation, Job, Record, Space, Version
from spaces.search.embeddings import state as semantic
from spaces.search.hits import Hit
from spaces.search.query import Query
from spaces.text.outgoing import mask_heading, mask_passage

# Bytes, chosen so that one memory with twelve quotes always fits in a result.
BODY_ROOM = 10_000
QUOTES_ROOM = 9_000
SURROUNDINGS_ROOM = 400
CHANGE_ROOM = 4_100
OTHER_SIDE_ROOM = 900
CHANGES_ROOM = 26_000
TARGET_KINDS = {"memory": "knowledge", "message": "conversation", "summary_item": "summary"}


def format_space(space: Space) -> Result:
    return {
        "id": str(space.uuid),
        "name": space.name,
        "kind": space.kind,
        "description": space.description,
        "sample": space.is_sample,
    }


def format_recalled(name: str, items: Sequence[Result], found: Recalled, offset: int, **more: Any) -> Result:
    return results.format_listing(
        name, items, offset, **format_changes(found.changes), **format_ranking(found.query), **more
    )


def format_ranking(query: Query) -> Result:
    if not query.embeddings:
        return {"ranking": "keywords"}
    fault = semantic.get_fault()
    return {"ranking": "keywords", "rankingNote": fault} if fault else {"ranking": "keywords and embeddings"}


def format_changes(changes: list[ChangeState], room: int = CHANGES_ROOM, repository: str = "") -> Result:
    shown = results.take_fitting(
        [format_change(each) | format_other_repository(each, repository) for each in changes], room
    )
    return {"changes": shown} | ({"changesTruncated": True} if len(shown) < len(changes) else {})


def place(version: Version, start: int, end: int) -> Result:
    where = {"speaker": speakers.find_speaker(version, start, end), "page": version.page_at(start, end)}
    return {"start": start, "end": end} | {name: value for name, value in where.items() if value}


def format_author(source: Source) -> Result:
    """What tells that a source is not the owner's own material, or may be misread."""
    labels = {"writtenBy": source.is_by_agent and "agent", "attachment": source.is_attachment}
    labels |= {"recognised": source.is_recognised}
    return {name: value for name, value in labels.items() if value} | format_colleague(source.record)


def format_origin(source: Source) -> str:
    """A mail's file is named after its subject, so a secret in a title hides its path, and its attachments' too."""
    mail = find_mail_path(source.origin)
    holders = Source.objects.of(source.space).without_text().filter(origin=mail) if mail else []
    titles = " ".join(mask_heading(each.record.current) for each in (source, *holders))
    return PRIVATE_MARK if source.origin and any(mark in titles for mark in MARKS) else source.origin


def format_passage(hit: Hit) -> Result:
    record = hit.record
    return {
        "sourceId": str(record.uuid),
        "title": record.current.title,
        "path": format_origin(record.source),
        "at": iso(record.at),
        "quote": hit.text,
        **place(record.current, hit.start, hit.end),
        **({"heading": heading} if (heading := hit.describe_heading()) else {}),
        **format_author(record.source),
    }


def quote(citation: Citation) -> str:
    return mask_passage(citation.version, citation.start, citation.quote)


def format_evidence(citation: Citation, room: int) -> Result:
    record = citation.version.record
    if record.thread:
        author: Result = {"speaker": "user" if record.kind == Record.Kind.MESSAGE else "assistant"}
    else:
        author = format_author(record.source)
    return {
        "sourceId": str(record.uuid),
        "title": mask_heading(citation.version),
        **results.cut_excerpt("quote", quote(citation), room),
        **place(citation.version, citation.start, citation.end),
        **author,
    }


def format_surroundings(citations: Sequence[Any]) -> list[Result]:
    """The citations from `quotes.in_context`, each with the text around it."""
    return [format_evidence(citation, QUOTES_ROOM // len(citations)) | _around(citation) for citation in citations]


def _around(citation: Any) -> Result:
    """The rest of a message is not given, since it may be hidden or covered."""
    if citation.version.record.thread:
        return {"before": "", "after": ""}
    before = mask_passage(citation.version, citation.start - len(citation.before), citation.before)
    after = mask_passage(citation.version, citation.end, citation.after)
    return {
        "before": results.cut(before[::-1], SURROUNDINGS_ROOM)[::-1],
        "after": results.cut(after, SURROUNDINGS_ROOM),
    }


def format_entry(memory: Memory, body: str) -> Result:
    citations = memory.record.citations.all()
    return {
        "id": str(memory.record.uuid),
        "knowledgeId": memory.number,
        "title": memory.title,
        **results.cut_excerpt("body", body, BODY_ROOM),
        "kind": memory.kind,
        "status": memory.status,
        "revision": memory.revision,
        "evidence": [format_evidence(citation, QUOTES_ROOM // len(citations)) for citation in citations],
        "updatedAt": iso(memory.updated_at),
        **format_cautions(memory),
    }


def format_similar(hit: Hit, length: int) -> Result:
    """A confirmed memory that a proposal may repeat or contradict."""
    body = limits.shorten(mask_passage(hit.record.current, hit.start, hit.text), length)
    return {"ref": make_ref(hit.record.uuid), "title": hit.record.current.title, "body": body}


def format_cautions(memory: Memory) -> Result:
    return ({"warning": flag.warning} if (flag := memory.open_flag) else {}) | format_colleague(memory.record)


def format_colleague(record: Record) -> Result:
    return {"saidByColleague": name} if (name := name_other_speaker(record)) else {}


def format_rejection(rejections: Rejections, hit: Hit) -> Result:
    return {"warning": text} if (text := rejections.warn(hit)) else {}


def format_contradictions(memory: Memory) -> Result:
    """The changes that a proposal repeats the old side of, for its proposer."""
    return format_changes(find_contradicting_changes(memory.space, memory.record))


def format_job(job: Job) -> Result:
    progress = {"done": job.done, "total": job.total}
    return {"id": str(job.uuid), "status": job.status, "progress": progress, "error": job.error or None, **job.result}


def format_change(change_state: ChangeState) -> Result:
    """A change as JSON. The old text is left out, except where it is one side of an open conflict."""
    found = change_state.change
    shape = {
        "id": str(change_state.uuid),
        "kind": found.kind,
        "title": change_state.title,
        **results.cut_excerpt("body", change_state.body, CHANGE_ROOM),
        "meaning": change_state.meaning,
        "status": found.status,
        "state": change_state.state.value,
        "effectiveAt": iso(found.effective_at),
        "target": _format_target(found.target) | ({"start": found.start, "end": found.end} if found.end else {}),
    }
    if found.kind == Change.Kind.CONFLICT:
        shape["otherSide"] = results.cut(format_old_text(change_state), OTHER_SIDE_ROOM)
    return shape | ({"saidByColleague": name} if (name := name_change_speaker(change_state)) else {})


def format_old_text(change_state: ChangeState) -> str:
    old = change_state.old
    return mask_passage(old.version, old.start, old.text) if old else ""


def format_other_repository(change_state: ChangeState, repository: str) -> Result:
    """The label of a change that belongs to another repository than the one asked about."""
    return {"repository": other} if (other := name_other_repository(change_state, repository)) else {}


def format_current_change(change_state: ChangeState | None) -> Result | None:
    return format_change(change_state) if change_state else None


def format_changes_beside(changes: list[ChangeState]) -> Result:
    """The changes to put beside a hit that a retired statement rests on, in brief."""
    brief = [{"id": str(c.uuid), "meaning": c.meaning, "body": results.cut(mask(c.body), 600)} for c in changes]
    return {"changes": results.take_fitting(brief, 6_000)} if changes else {}


def _format_target(version: Version) -> Result:
    record = version.record
    if record.kind == Record.Kind.DELETED:
        kind = TARGET_KINDS[(version.details or {})["kind"]]
        return {"kind": kind, "id": str(record.uuid), "revision": version.number, "deleted": True}
    if record.kind == Record.Kind.SUMMARY_ITEM:
        item = record.summary_item
        revision = item.summary.revision if version.pk == record.current_id else version.number
        return {"kind": "summary", "id": str(item.summary.uuid), "revision": revision, "position": item.position}
    return {"kind": TARGET_KINDS[record.kind], "id": str(record.uuid), "revision": version.number}


def format_topic(topic: Topic) -> Result:
    due_at = topic.due_at and timezone.localtime(topic.due_at).isoformat(timespec="seconds")
    return {
        "id": str(topic.uuid),
        "text": mask_sentence(topic),
        "dueAt": due_at,
        "state": topic.state.value,
        "at": iso(topic.version.record.at),
    }
