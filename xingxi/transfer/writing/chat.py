"""Writes conversations, with their messages and summaries."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from changes.coverage import title_search
from chat.models import Message, Session, Summary, SummaryItem
from chat.sessions import RECORD_KINDS
from chat.summaries import check_body
from spaces.db import bulk
from spaces.lib import limits, validation
from spaces.lib.batches import in_batches
from spaces.lib.errors import AppError
from spaces.models import Record, Status, Thread, Version
from spaces.quotes import Quote, cite
from spaces.text import records
from spaces.transactions import write_transaction
from xingxi.transfer import contents
from xingxi.transfer.contents import Revision, label
from xingxi.transfer.writing.build import BATCH, Build, build_version


def write_sessions(build: Build, sessions: Sequence[contents.Session]) -> None:
    bindings: set[str] = set()
    turns: list[tuple[Session, contents.Message, str]] = []
    for batch in in_batches(sessions, lambda given: len(given.title), BATCH):
        rows = [_session_row(build, given, bindings) for given in batch]
        uuids = build.uuids(Thread, "conversation", [given.id for given in batch])
        for given, row, uuid in zip(batch, rows, uuids, strict=True):
            row.thread.uuid = uuid
            build.threads[given.id] = row.thread
            turns += [(row, message, client_id) for client_id, message in _checked_messages(build, given).items()]
        with write_transaction(None):
            Thread.objects.bulk_create(row.thread for row in rows)
            Session.objects.bulk_create(rows)
    opened: set[int] = set()
    for part in in_batches(turns, lambda turn: len(turn[1].body), BATCH):
        _write_messages(build, part, opened)
    for given in sessions:
        for summary in given.summaries:
            _write_summary(build, build.threads[given.id], summary)


def _session_row(build: Build, given: contents.Session, bindings: set[str]) -> Session:
    item = label("conversation", given.id, given.title)
    binding = given.binding
    if binding and (binding in bindings or len(binding) > limits.REFERENCE):
        build.note(item, f"Its binding “{limits.shorten(binding, 40)}” was left out: it is taken, or too long.")
        binding = ""
    bindings.add(binding)
    title = build.shortened(item, "title", " ".join(given.title.split()), limits.SESSION_TITLE)
    thread = Thread(space=build.space, title=title, recall_enabled=given.recall_enabled)
    updated = max([given.at, *(message.at for message in given.messages)])
    return Session(thread=thread, space=build.space, binding=binding, created_at=given.at, updated_at=updated)


def _checked_messages(build: Build, session: contents.Session) -> dict[str, contents.Message]:
    """The messages that can be stored, in order, by their client ids."""
    kept: dict[str, contents.Message] = {}
    for message in session.messages:
        with build.leaving_out(item := label("message", message.id, message.body)):
            validation.check_text(message.body, "The message", limits.MESSAGE)
            if not (client_id := message.client_id) or client_id in kept or len(client_id) > limits.REFERENCE:
                client_id = str(uuid4())
                build.note(item, f"Its client id is empty, taken or too long, and became {client_id}.")
            kept[client_id] = message
    return kept


def _write_messages(build: Build, turns: Sequence[tuple[Session, contents.Message, str]], opened: set[int]) -> None:
    """`opened` has the keys of the sessions whose first message is written, with their title."""
    drafts = []
    rows = []
    for session, given, client_id in turns:
        text = Revision(0, "", given.body, given.at)
        kind = RECORD_KINDS[given.role]
        title = ""
        if kind == Record.Kind.MESSAGE and given.is_searchable and session.pk not in opened:
            opened.add(session.pk)
            title = title_search.choose_title_alias(session.thread, given.body)
        draft = build.draft(kind, text, aliases=title, thread=session.thread, is_live=given.is_searchable)
        drafts.append((given.id, draft))
        rows.append(Message(record=draft.record, session=session, role=given.role, client_id=client_id))
    build.identify("message", drafts)
    with write_transaction(None):
        records.save_all([draft for _id, draft in drafts])
        bulk.insert(rows)


def _write_summary(build: Build, thread: Thread, given: contents.Summary) -> None:
    items: dict[int, tuple[contents.SummaryItem, records.Draft, list[Quote]]] = {}
    for item in given.items:
        with build.leaving_out(name := label("summary item", item.id, item.revisions[-1].body)):
            if item.position in items:
                raise AppError("Another item has its position.")
            items[item.position] = (item, *_draft_item(build, thread, item, name, given.status))
    covered = [each.pk for key in given.message_ids if (each := build.records.get(key)) and each.thread == thread]
    covered += [quote.version.record_id for _item, _draft, quotes in items.values() for quote in quotes]
    if not covered:
        build.note(label("summary", given.id), "Left out: none of its messages is in its conversation.")
        return
    (uuid,) = build.uuids(Summary, "summary", [given.id])
    with write_transaction(None):
        summary = build.space.summaries.create(
            uuid=uuid,
            session_id=thread.pk,
            first_message_id=min(covered),
            last_message_id=max(covered),
            status=given.status if items else Status.ARCHIVED,  # With no items, it only marks its messages as read.
            revision=given.revision,
            created_at=given.at,
        )
        records.save_all([draft for _item, draft, _quotes in items.values()])
        for item, draft, quotes in items.values():
            build.records[item.id] = record = draft.record
            SummaryItem.objects.create(record=record, summary=summary, position=item.position, role=item.role)
            cite(record, quotes)
            Version.objects.bulk_create(build_version(record, old) for old in item.revisions[:-1])


def _draft_item(
    build: Build, thread: Thread, item: contents.SummaryItem, name: str, status: str
) -> tuple[records.Draft, list[Quote]]:
    text = item.revisions[-1]
    quotes = []
    text = replace(text, title=build.shortened(name, "title", text.title, limits.TITLE), body=check_body(text.body))
    for evidence in item.evidence:
        with build.leaving_out(name, "A quote was left out"):
            quote = build.quote(evidence, [RECORD_KINDS[item.role]])
            if quote.version.record.thread != thread:
                raise AppError("It is from another conversation.")
            quotes.append(quote)
    if not quotes:
        raise AppError("It has no quote left.")
    said_at = max(quote.version.record.at for quote in quotes)
    is_live = status == Status.ACCEPTED
    return build.draft(Record.Kind.SUMMARY_ITEM, text, thread=thread, at=said_at, is_live=is_live), quotes
