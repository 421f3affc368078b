"""Looks up and saves many documents at once. Most files of an import are either new or unchanged."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from enum import Enum, auto
from itertools import chain
from typing import Any, NamedTuple

from django.db.models.functions import Left

from knowledge.models import Source
from knowledge.sources import documents, services
from knowledge.sources.documents import Document
from spaces.accounts import roles
from spaces.db import bulk
from spaces.db.lists import any_of
from spaces.models import Imported, Role, Space
from spaces.models.actor import IMPORT
from spaces.text import records
from spaces.transactions import writes


class State(Enum):
    NEW = auto()  # Neither its path nor its text is stored.
    UNCHANGED = auto()
    TOUCHED = auto()  # Only its file's times have changed.
    OTHER = auto()  # It may be edited, renamed, copied or deleted, which `documents.save` works out.


class _Entry(NamedTuple):
    """An `Imported` row, with its source's columns if it has a source."""

    key: str
    file: str
    stamp: str
    is_gone: bool
    record__at: datetime | None
    record__is_live: bool | None
    record__backlog: int | None
    record__private_to: int | None
    record__source__channel: str | None
    record__source__origin: str | None
    record__source__digest: str | None
    record__source__gaps: list[dict[str, Any]] | None


class NewDocument(NamedTuple):
    document: Document
    source: Source
    draft: records.Draft


def classify(space: Space, batch: Sequence[Document]) -> list[State]:
    """Return each document's state, in two queries at most."""
    keys = [Imported.make_key(document.path) for document in batch]
    upload_keys = [documents.list_upload_keys(document.file) for document in batch]
    entries = _load_entries(space, {*keys, *chain.from_iterable(upload_keys)})
    unknown = [document for document, key in zip(batch, keys, strict=True) if key not in entries]
    seen_texts = _find_stored_texts(space, unknown)
    seen_keys: set[str] = set()
    states = []
    for document, key, uploads in zip(batch, keys, upload_keys, strict=True):
        text = document.digest[: services.SHARED_DIGITS]
        if key in seen_keys or not entries.keys().isdisjoint(uploads):
            states.append(State.OTHER)
        elif key in entries:
            states.append(_compare(document, entries[key]))
        else:
            states.append(State.OTHER if text in seen_texts else State.NEW)
        seen_keys.add(key)
        seen_texts.add(text)
    return states


@writes
def save_new(space: Space, batch: Sequence[NewDocument]) -> None:
    """Save new documents. It raises IntegrityError if another process has saved one of them meanwhile."""
    roles.require(space, Role.CONTRIBUTOR)
    services.insert_sources([(each.source, each.draft) for each in batch], IMPORT)
    bulk.insert([_build_entry(space, each) for each in batch])
    records.release([each.draft for each in batch])


@writes
def save_stamps(space: Space, batch: Sequence[Document]) -> None:
    """Store the new stamps of touched files, so that a watch need not read them again."""
    stamps = {Imported.make_key(document.path): document.stamp for document in batch}
    rows = space.imported.filter(key__in=any_of(stamps), record__isnull=False).values_list("pk", "key")
    bulk.update([bulk.build(Imported, id=pk, stamp=stamps[key]) for pk, key in rows], ["stamp"])


def _load_entries(space: Space, keys: set[str]) -> dict[str, _Entry]:
    rows = space.imported.filter(key__in=any_of(keys)).values_list(*_Entry._fields)
    return {entry.key: entry for entry in map(_Entry._make, rows)}


def _find_stored_texts(space: Space, batch: list[Document]) -> set[str]:
    """Return the first digits of the digests that are stored already. Copies of a text share those digits."""
    if not batch:
        return set()
    wanted = any_of(document.digest[: services.SHARED_DIGITS] for document in batch)
    stored = space.sources.annotate(text=Left("digest", services.SHARED_DIGITS)).filter(text__in=wanted)
    return set(stored.values_list("text", flat=True))


def _compare(document: Document, entry: _Entry) -> State:
    copy_digest = services.make_copy_digest(document.digest, document.path)
    is_unchanged = (
        entry.file == document.file
        and not entry.is_gone
        and entry.record__is_live
        and not (entry.record__at and document.predates(entry.record__at))
        and not entry.record__backlog
        and not entry.record__private_to
        and entry.record__source__channel == document.channel
        and entry.record__source__origin == document.path
        and entry.record__source__digest in (document.digest, copy_digest)
        and entry.record__source__gaps == [asdict(gap) for gap in document.gaps]
    )
    if not is_unchanged:
        return State.OTHER
    return State.UNCHANGED if entry.stamp == document.stamp else State.TOUCHED


def _build_entry(space: Space, new: NewDocument) -> Imported:
    document = new.document
    key = Imported.make_key(document.path)
    return bulk.build(Imported, space=space, key=key, record=new.draft.record, file=document.file, stamp=document.stamp)
