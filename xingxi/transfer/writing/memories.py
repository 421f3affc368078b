"""Writes memories, with their versions, and the relations between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from django.utils import timezone

from knowledge.memories import CITABLE_KINDS, check_quote_count, wikilinks
from knowledge.memories.wording import Wording, hash_wording
from knowledge.models import Memory, Relation
from spaces.db import bulk
from spaces.lib import limits, validation
from spaces.lib.batches import in_batches
from spaces.lib.errors import AppError
from spaces.models import Event, Record, Status
from spaces.models.actor import IMPORT
from spaces.quotes import Quote, cite
from spaces.review.gate import ACTIONS
from spaces.text import records
from spaces.transactions import write_transaction
from xingxi.transfer import contents
from xingxi.transfer.contents import Revision, label
from xingxi.transfer.writing.build import BATCH, ROWS, Build, build_version

MEMORY_ROW = 1_000  # With its quotes and events, a memory costs about as much as this many characters.


@dataclass(frozen=True)
class MemoryDraft:
    given: contents.Memory
    row: Memory
    draft: records.Draft
    quotes: list[Quote]


def write_memories(build: Build, memories: Sequence[contents.Memory]) -> None:
    saved: list[Memory] = []
    for batch in in_batches(memories, lambda given: MEMORY_ROW + len(given.revisions[-1].body), BATCH):
        prepared: list[MemoryDraft] = []
        for given in batch:
            with build.leaving_out(item := label("memory", given.id, given.revisions[-1].title)):
                prepared.append(_prepare(build, given, item, number=len(saved) + len(prepared) + 1))
        build.identify("memory", [(each.given.id, each.draft) for each in prepared])
        with write_transaction(None):
            records.save_all([each.draft for each in prepared])
            bulk.insert([each.row for each in prepared])
            for each in prepared:
                cite(each.row.record, each.quotes)
            bulk.insert([event for each in prepared for event in _save_history(build, each)])
        saved += [each.row for each in prepared]
    for linking in in_batches([row for row in saved if "[[" in row.body], lambda _row: BATCH // ROWS, BATCH):
        with write_transaction(None):
            for row in linking:
                wikilinks.sync(row)


def _prepare(build: Build, given: contents.Memory, item: str, number: int) -> MemoryDraft:
    first = given.revisions[0]
    text = given.revisions[-1]
    title = build.shortened(item, "title", text.title, limits.TITLE).strip() or limits.derive_title(text.body)
    wording = Wording(title, text.body, text.kind).checked()
    status = text.status
    quotes: list[Quote] = []
    for evidence in given.evidence:
        with build.leaving_out(item, "A quote was left out"):
            check_quote_count(len(quotes) + 1)
            quotes.append(build.quote(evidence, CITABLE_KINDS))
    if status == Status.ACCEPTED and not quotes:
        status = Status.PENDING
        build.note(item, "It has no quote left, so it is back in review.")
    text = replace(text, title=wording.title, body=wording.body)
    draft = build.draft(Record.Kind.MEMORY, text, details=wording.details, is_live=status == Status.ACCEPTED)
    row = Memory(
        record=draft.record,
        space=build.space,
        number=number,
        kind=wording.kind,
        status=status,
        author=Memory.Author.IMPORT,
        digest=hash_wording(first.title, first.body),
        title_key=wikilinks.make_title_key(wording.title),
        updated_at=text.at,
    )
    return MemoryDraft(given, row, draft, quotes)


def _save_history(build: Build, memory: MemoryDraft) -> Iterator[Event]:
    """Save a memory's earlier versions, and yield the events that led from each to the next."""
    record = memory.row.record
    revisions = memory.given.revisions
    earlier = [build_version(record, old) for old in revisions[:-1]]
    bulk.insert(earlier)
    versions = [*earlier, record.current]
    yield build.event(versions[0], Event.Action.PROPOSED, memory.given.at)
    as_proposed = replace(revisions[0], status=Status.PENDING)
    for version, (old, new) in zip(versions, pairwise([as_proposed, *revisions]), strict=True):
        yield from (build.event(version, action, new.at) for action in _infer_actions(old, new))
    if memory.row.status != revisions[-1].status:
        reopening = build.event(record.current, Event.Action.REOPENED, timezone.now())
        reopening.actor = IMPORT
        yield reopening


def _infer_actions(old: Revision, new: Revision) -> Iterator[Event.Action]:
    if (old.title, old.body, old.kind) != (new.title, new.body, new.kind):
        yield Event.Action.EDITED
    if old.status != new.status:
        yield ACTIONS[Status(new.status)]


def write_relations(build: Build, relations: Sequence[contents.Relation]) -> None:
    rows: dict[tuple[int, int, str], tuple[str, Relation]] = {}
    for given in relations:
        with build.leaving_out(label("relation", given.id, given.label)):
            row = _build_relation(build, given)
            if rows.setdefault((row.source_id, row.target_id, row.label), (given.id, row))[1] is not row:
                raise AppError("An earlier relation says the same.")
    for batch in in_batches(list(rows.values()), lambda _pair: 0, BATCH):
        for (_id, row), uuid in zip(batch, build.uuids(Relation, "relation", [key for key, _ in batch]), strict=True):
            row.uuid = uuid
        with write_transaction(None):
            bulk.insert([row for _id, row in batch])


def _build_relation(build: Build, given: contents.Relation) -> Relation:
    found = map(build.records.get, (given.source_id, given.target_id))
    ends = [record for record in found if record and record.kind == Record.Kind.MEMORY]
    if len(set(ends)) != 2:
        raise AppError(f"{given.source_id} and {given.target_id} are not two memories of this space.")
    return Relation(
        space=build.space,
        source_id=ends[0].pk,
        target_id=ends[1].pk,
        label=validation.check_line(given.label, "The label", limits.LABEL),
        origin=Relation.Origin.IMPORT,
        status=Status.ACCEPTED,
        created_at=max(end.at for end in ends),
    )
