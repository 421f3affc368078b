"""Writes sources."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from knowledge.models import Source
from knowledge.sources import draft_source
from spaces.db import bulk
from spaces.lib import limits
from spaces.lib.batches import in_batches
from spaces.models import Event
from spaces.search.index import backlog, writer
from spaces.text import records
from spaces.transactions import write_transaction
from xingxi.transfer import contents
from xingxi.transfer.writing.build import BATCH, Build


def write_sources(build: Build, sources: Sequence[contents.Source]) -> None:
    by_digest: dict[str, Source] = {}
    for batch in in_batches(sources, lambda given: len(given.body), BATCH):
        rows = []
        drafts = []
        for given in batch:
            with build.leaving_out(item := contents.label("source", given.id, given.title)):
                source, draft = _prepare(build, given, item)
                if (first := by_digest.setdefault(source.digest, source)) is source:
                    rows.append(source)
                    drafts.append((given.id, draft))
                else:
                    build.records[given.id] = first.record
                    build.note(item, "An earlier source has the same title and text. Its quotes now cite that one.")
        build.identify("source", drafts)
        with write_transaction(None):
            # The backlog would finish the index of a long one, but it serves only the spaces that can be seen.
            records.save_all([replace(draft, is_partial=False) for _id, draft in drafts])
            bulk.insert(rows)
            bulk.insert([build.event(row.record.current, Event.Action.ADDED, row.created_at) for row in rows])
        for _id, draft in drafts:
            _index_rest(draft)


def _prepare(build: Build, given: contents.Source, item: str) -> tuple[Source, records.Draft]:
    source, draft = draft_source(
        build.space,
        build.shortened(item, "title", given.title, limits.TITLE),
        given.body,
        Source.Channel(given.channel),
        origin=build.shortened(item, "origin", given.origin, limits.REFERENCE),
        sections=[_with_message_id(build, section) for section in given.sections],
    )
    source.record = draft.record
    source.saved_from = build.threads.get(given.session_id)
    source.created_at = draft.record.at = draft.record.current.created_at = given.at
    return source, draft


def _with_message_id(build: Build, section: dict[str, Any]) -> dict[str, Any]:
    message = build.records.get(section.get("message", ""))
    return section | {"message": str(message.uuid) if message else ""}


def _index_rest(draft: records.Draft) -> None:
    rest = writer.split_record(draft.record)[len(draft.passages) :] if draft.is_partial else []
    for spans in backlog.batch_spans(rest):
        passages = writer.build_passages(draft.record, spans)
        with write_transaction(None):
            writer.add(passages)
