"""Sources that come from files, and follow them as they change."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from pathlib import PurePath
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from knowledge.memories import flags
from knowledge.models import Flag, Source
from knowledge.models.gaps import Gap
from knowledge.sources import file_names, services
from knowledge.sources.succession import succeed
from spaces.accounts import roles
from spaces.db.lists import any_of
from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.models import Citation, Imported, Role, Space, Status, Version
from spaces.models.actor import IMPORT
from spaces.quotes import QuoteFinder
from spaces.text import records
from spaces.transactions import write_transaction, writes


@dataclass(frozen=True)
class Document:
    path: str
    title: str
    body: str
    sections: list[dict[str, Any]] = field(default_factory=list)
    file: str = ""  # on this machine, that it is or is part of
    stamp: str = ""  # of that file, if it is the whole of it
    gaps: list[Gap] = field(default_factory=list)
    channel: Source.Channel = Source.Channel.FILE
    at: datetime | None = None  # its own date
    part: int = 0  # from 1, of a file that may be too long for one source
    has_next_part: bool = False
    earlier_path: str = ""  # under which the same file was uploaded with fewer of its folders
    copy_digest: str = ""  # that keeps it apart from another file with the same title and text

    @property
    def is_attachment(self) -> bool:
        return self.channel == Source.Channel.ATTACHMENT

    def predates(self, stored: datetime) -> bool:
        """Whether it corrects the date of a source with its text. A file that was only touched since does not."""
        return self.at is not None and self.at < stored

    @cached_property
    def digest(self) -> str:
        return self.copy_digest or services.hash_source(self.title, self.body)


class DeletedError(AppError):
    def __init__(self) -> None:
        super().__init__(_("You deleted this, so it is not brought back unless you ask for that."))


class Outcome(Enum):
    ADDED = auto()
    REPLACED = auto()
    MOVED = auto()
    RETURNED = auto()
    UNCHANGED = auto()


def find_entry(space: Space, path: str) -> Imported | None:
    return space.imported.filter(key=Imported.make_key(path)).first()


def list_entries(source_keys: Iterable[int]) -> QuerySet[Imported]:
    """Return the entries of some sources. Given their space too, SQLite would go through all of its entries."""
    return Imported.objects.filter(record__in=any_of(source_keys))


def find_known_entry(space: Space, document: Document) -> Imported | None:
    """A document's entry. A file that is new on this machine may have been uploaded before, with its folder."""
    keys = list_upload_keys(document.file)[1:]  # A bare name is too common to tell by.
    if document.earlier_path:
        keys = [Imported.make_key(document.earlier_path)]
    uploads = space.imported.filter(key__in=keys, file="")
    return find_entry(space, document.path) or uploads.order_by("-pk").first()


def _find_other_uploads(source: Source, path: str) -> QuerySet[Imported]:
    """The further entries that a source's file has from uploads, of which a browser tells only the path's end."""
    longer = [Imported.make_key(source.origin)] if source.origin.endswith(f"/{path}") else []
    return source.record.imports.filter(key__in=list_upload_keys(path) + longer, file="")


def list_upload_keys(path: str) -> list[str]:
    """Return the keys that an upload of a file may have: those of its name, of that with its folder, and so on."""
    parts = PurePath(path).parts
    return [Imported.make_key("/".join(parts[-count:])) for count in range(1, len(parts))]


def find_source(space: Space, entry: Imported | None) -> Source | None:
    return Source.objects.of(space).filter(pk=entry.record_id).first() if entry and entry.record_id else None


def find_current_source(space: Space, path: str) -> Source | None:
    return find_source(space, find_entry(space, path))


def preview(space: Space, document: Document, *, restore_deleted: bool) -> Outcome:
    validation.check_text(document.body, _("The source"), limits.SOURCE)
    if not document.is_attachment:
        roles.require(space, Role.CONTRIBUTOR)
    known = find_known_entry(space, document)
    if known and not known.record_id and not restore_deleted:
        raise DeletedError
    if space.sources.filter(digest=document.digest, record__is_live=True).exists():
        return Outcome.UNCHANGED
    if not known or not (old := find_source(space, known)):
        return Outcome.ADDED
    if known.is_gone:
        return Outcome.RETURNED
    others = _list_present_files(old).exclude(pk=known.pk).exclude(pk__in=_find_other_uploads(old, document.path))
    return Outcome.ADDED if others.exists() else Outcome.REPLACED


def draft(space: Space, document: Document) -> tuple[Source, records.Draft]:
    """Check and analyse a document's source, with no lock held."""
    origin = document.path[-limits.REFERENCE :]
    source, prepared = services.draft_source(
        space,
        document.title,
        document.body,
        document.channel,
        origin=origin,
        sections=document.sections,
        at=document.at,
    )
    source.digest = document.copy_digest or source.digest
    source.gaps = [asdict(gap) for gap in document.gaps]
    return source, prepared


def save(space: Space, document: Document, moved_from: Imported | None = None) -> Source:
    """Save a file's text as a source, in place of the file's earlier one. A renamed file gives its old entry."""
    entry = moved_from or find_known_entry(space, document)
    earlier = find_source(space, entry)
    if entry and earlier and not (moved_from or document.earlier_path) and _is_stored(document, entry, earlier):
        return earlier
    source, prepared = draft(space, document)
    lost = _find_lost_quotes(earlier, prepared.record.current) if earlier and earlier.body != document.body else []
    with write_transaction(space):
        if moved_from:  # Read again, since its source may have been deleted meanwhile.
            moved_from = space.imported.filter(pk=moved_from.pk, record=moved_from.record_id).first()
        if old := find_source(space, moved_from or find_known_entry(space, document)):
            _find_other_uploads(old, moved_from.file if moved_from else document.path).delete()
        new = services.save_source(source, prepared, IMPORT)[0]
        _set_gaps(new, document.gaps)
        if new.channel == Source.Channel.FILE and document.predates(new.record.at):
            records.set_date(new.record, prepared.record.at)
        if moved_from:
            space.imported.filter(pk=moved_from.pk).delete()
        if moved_from or document.earlier_path:
            _set_origin(new, document.path)
        state = {"record": new.record, "file": document.file, "stamp": document.stamp, "is_gone": False}
        space.imported.update_or_create(key=Imported.make_key(document.path), defaults=state)
        if old and old != new and not old.record.replaced_by_id and not _list_present_files(old).exists():
            succeed(old, new)
            _flag(_list_confirmed_citations(new).filter(pk__in=any_of(lost)), Flag.Reason.QUOTE_GONE)
    return new


def read_back(source: Source) -> Document:
    sections = source.record.current.sections
    return Document(source.origin, source.title, source.body, sections, gaps=source.unread_parts, at=source.record.at)


def rewrite(old: Source, document: Document) -> Source:
    """Let another text stand for a source's file, as if that had been edited."""
    if (document.title, document.body) == (old.title, old.body):
        return old
    source, prepared = draft(old.space, replace(document, channel=Source.Channel(old.channel)))
    with write_transaction(old):
        if not old.space.sources.filter(pk=old.pk, record__is_live=True).exists():  # It was deleted or replaced.
            return old
        new = services.save_source(source, prepared, IMPORT)[0]
        _list_present_files(old).update(record=new.record)
        succeed(old, new)
    return new


def _is_stored(document: Document, entry: Imported, source: Source) -> bool:
    """Whether saving a document would change nothing, so that it need not be analysed."""
    is_same = (document.digest, document.file, document.stamp) == (source.digest, entry.file, entry.stamp)
    is_same &= document.gaps == source.unread_parts and not document.predates(source.record.at)
    return is_same and not entry.is_gone and source.record.is_live and not hasattr(source.record, "backlog")


@writes
def mark_gone(entry: Imported) -> None:
    """Note that a file has left its folder, and retire its source unless another file has the same title and text."""
    if not Imported.objects.filter(pk=entry.pk, record=entry.record_id, is_gone=False).update(is_gone=True):
        return
    source = find_source(entry.space, entry)
    if not source or source.channel != Source.Channel.FILE or not source.record.is_live:
        return
    _find_other_uploads(source, entry.file).delete()
    if other := _list_present_files(source).first():
        _set_origin(source, other.file or source.origin)
    else:
        _flag(_list_confirmed_citations(source), Flag.Reason.FILE_GONE)
        services.retire(source)


def _list_present_files(source: Source) -> QuerySet[Imported]:
    """The files that give a source's text, whoever imported them."""
    return Imported._base_manager.filter(record=source.pk, is_gone=False)


def _set_origin(source: Source, path: str) -> None:
    if source.channel == Source.Channel.FILE:
        source.origin = path[-limits.REFERENCE :]
        source.is_note = None  # Links find a note by its file's name, so it is indexed again.
        source.save(update_fields=["origin", "is_note"])
        records.set_aliases(source.record, file_names.choose_file_alias(source.channel, source.origin, source.title))


def _set_gaps(source: Source, gaps: list[Gap]) -> None:
    if gaps != source.unread_parts:
        source.gaps = [asdict(gap) for gap in gaps]
        source.save(update_fields=["gaps"])


def _flag(citations: QuerySet[Citation], reason: Flag.Reason) -> None:
    for citation in citations.select_related("owner__memory"):
        flags.raise_flag(citation.owner.memory, reason, citation.quote, IMPORT)


def _list_confirmed_citations(source: Source) -> QuerySet[Citation]:
    return services.list_citations(source).filter(owner__memory__status=Status.ACCEPTED)


def _find_lost_quotes(old: Source, new: Version) -> list[int]:
    """The keys of the citations that this very edit removes, so that a doubt once settled is not raised again."""
    before = QuoteFinder(old.record.current)
    after = QuoteFinder(new)
    cited = _list_confirmed_citations(old).values_list("pk", "quote")
    return [pk for pk, quote in cited if not after.still_says(quote) and before.still_says(quote)]
