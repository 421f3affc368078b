"""Adding, finding, retiring and deleting sources."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from changes.deletion import delete_records
from knowledge import memories
from knowledge.memories import flags
from knowledge.memories.tags import seal_tags
from knowledge.models import Memory, Source
from knowledge.sources import file_names
from spaces.accounts import audit, roles
from spaces.db import bulk
from spaces.lib import acting, limits, validation
from spaces.lib.lookup import find
from spaces.models import Citation, Event, Imported, Passage, Record, Role, Space, Status, Thread, Version
from spaces.models.actor import OWNER, Actor
from spaces.search.index import backlog
from spaces.text import records
from spaces.transactions import write_transaction, writes

SHARED_DIGITS = 48


def get_source(space: Space, source_id: str | UUID) -> Source:
    return find(Source.objects.of(space), source_id, "record__uuid")


def hash_source(title: str, body: str) -> str:
    return hashlib.sha256(f"{title}\n{body}".encode()).hexdigest()


def make_copy_digest(digest: str, path: str) -> str:
    """Return the digest of a further file with the same title and text. It begins as the first one's does."""
    return digest[:SHARED_DIGITS] + hash_source(path, digest)[SHARED_DIGITS:]


def find_copies(space: Space, digest: str) -> QuerySet[Source]:
    """Return the sources that have one title and text."""
    start = digest[:SHARED_DIGITS]
    return space.sources.filter(digest__range=(start.ljust(len(digest), "0"), start.ljust(len(digest), "f")))


def add_source(
    space: Space,
    title: str,
    body: str,
    channel: Source.Channel,
    *,
    origin: str = "",
    sections: list[dict[str, Any]] | None = None,
    saved_from: Thread | None = None,
    actor: Actor = OWNER,
    private_to: int | None = None,
) -> tuple[Source, bool]:
    """Save a source, and return it with whether it is new. The same title and text again returns the existing one."""
    source, prepared = draft_source(
        space, title, body, channel, origin=origin, sections=sections or [], private_to=private_to
    )
    source.saved_from = saved_from
    return save_source(source, prepared, actor)


def draft_source(
    space: Space,
    title: str,
    body: str,
    channel: Source.Channel,
    *,
    origin: str,
    sections: list[dict[str, Any]],
    private_to: int | None = None,
    at: datetime | None = None,
) -> tuple[Source, records.Draft]:
    """Check and analyse a source, with no lock held. An attachment is as private as its conversation."""
    validation.check_text(body, _("The source"), limits.SOURCE)
    title = validation.check_line(title, _("The title"), limits.TITLE, required=False) or limits.derive_title(body)
    origin = validation.check_line(origin, _("The origin"), limits.REFERENCE, required=False)
    is_live = channel not in (Source.Channel.SUBMISSION, Source.Channel.EXCERPT)  # Their memories lead to them.
    source = Source(space=space, channel=channel, origin=origin, digest=hash_source(title, body), length=len(body))
    source.private_to_id = private_to = acting.person_id() if source.is_attachment else private_to
    kind = Record.Kind.SOURCE
    name = file_names.choose_file_alias(channel, origin, title)
    return source, records.draft(
        space, kind, title, body, sections=sections, aliases=name, at=at, is_live=is_live, private_to=private_to
    )


@writes
def save_source(source: Source, prepared: records.Draft, actor: Actor) -> tuple[Source, bool]:
    # With the record joined in, SQLite would ignore the digest's index and go through all the space's sources.
    same = source.space.sources.filter(digest=source.digest)
    if not source.private_to_id:
        roles.require(source, Role.CONTRIBUTOR)
        same = same.filter(private_to=None)
    if existing := same.first():
        if prepared.record.is_live and not existing.record.is_live:  # A file, or its earlier text, is back.
            _revive(existing)
        elif hasattr(existing.record, "backlog"):  # The last try was cut off.
            backlog.schedule(existing.record)
        return existing, False
    insert_sources([(source, prepared)], actor)
    return source, True


def insert_sources(drafts: Sequence[tuple[Source, records.Draft]], actor: Actor) -> None:
    """Store drafted sources with their text, index and events. The caller holds the transaction."""
    records.save_all([draft for _source, draft in drafts])
    for source, draft in drafts:
        source.record = draft.record
        source.created_at = draft.record.current.created_at
    bulk.insert([source for source, _draft in drafts])
    listed = [source.record for source, _draft in drafts if source.channel != Source.Channel.EXCERPT]
    records.log_all(listed, Event.Action.ADDED, actor)


@writes
def retire(source: Source) -> None:
    """Take a source whose file is gone out of search. It stays citable."""
    roles.require(source, Role.CONTRIBUTOR)
    records.set_live(source.record, False)
    backlog.schedule(source.record)


@writes
def _revive(source: Source) -> None:
    """Put a replaced or retired source back in search."""
    flags.withdraw_returned(list_citations(source), source.record.current)
    set_replacement(source, None)


@writes
def set_replacement(source: Source, replacement: Record | None) -> None:
    """Take a source out of search in favour of its file's later text or, with None, put it back."""
    source.record.replaced_by = replacement
    source.record.is_live = replacement is None
    source.record.save(update_fields=["replaced_by", "is_live"])
    backlog.schedule(source.record)


def list_citations(source: Source) -> QuerySet[Citation]:
    """The quotes taken from a source, or from its file's earlier texts."""
    return Citation.objects.filter(version__record__in=list_texts(source))


def list_texts(source: Source) -> QuerySet[Record]:
    """A source, and the earlier texts of its file."""
    return Record.objects.filter(Q(pk=source.pk) | Q(replaced_by=source.pk))


def searchable(space: Space) -> QuerySet[Record]:
    """The records of the sources that a search can return."""
    is_indexed = Exists(Passage.objects.filter(record=OuterRef("pk")))
    return space.records.filter(is_indexed, kind=Record.Kind.SOURCE, is_live=True)


def list_citing_memories(source: Source) -> QuerySet[Memory]:
    owners = list_citations(source).values("owner")
    return Memory.objects.of(source.space).filter(record__in=owners).order_by("number")


def group_memories_by_effect(source: Source) -> dict[str, QuerySet[Memory]]:
    """The memories that a source's deletion touches: by status those with no other quote, and the "supported" rest."""
    lost = Q(version__record__in=list_texts(source))
    elsewhere = Citation.objects.filter(~lost, owner=OuterRef("pk"))
    citing = (
        Memory.objects.of(source.space).filter(pk__in=Citation.objects.filter(lost).values("owner")).order_by("number")
    )
    left_bare = {status: citing.filter(~Exists(elsewhere), status=status) for status in Status.values}
    return left_bare | {"supported": citing.filter(Exists(elsewhere))}


def delete_source(source: Source, *, actor: Actor = OWNER) -> None:
    """Delete a source with its file's earlier texts. A confirmed memory that loses its last quote returns to review.

    The slow parts go first, a little at a time. If that is cut off, the source is still whole.
    """
    roles.check_may_decide(actor, source)
    _reopen_unsupported(source, actor)
    backlog.unindex(source.record)
    with write_transaction(source), acting.unrestricted():
        audit.note_deletion(source.record)
        _reopen_unsupported(source, actor)
        keys = list(list_texts(source).values_list("pk", flat=True))
        flags.withdraw_quotes(source.space, Version.objects.filter(record__in=keys))
        seal_tags(Citation.objects.filter(version__record__in=keys), actor)
        # A file's name is often its title, so it is forgotten. A hash tells the file again once it is renamed.
        Imported.objects.filter(record__in=keys).update(file="", stamp=hash_source("", source.body))
        delete_records(Record.objects.filter(pk__in=keys))


def _reopen_unsupported(source: Source, actor: Actor) -> None:
    for memory in group_memories_by_effect(source)[Status.ACCEPTED]:
        memories.reopen(memory, actor=actor)
