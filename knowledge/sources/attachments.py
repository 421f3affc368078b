"""Sources that were uploaded to a chat or pasted into it. They are masked as chat is, and are nobody's own words."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

from django.db.models import Q

from changes.deletion import delete_records
from knowledge.models import Source
from knowledge.sources import documents, services
from knowledge.sources.documents import Document
from knowledge.sources.succession import succeed
from spaces.lib import credentials
from spaces.models import Imported, Record, Space, Thread
from spaces.transactions import write_transaction

ATTACHMENT = Source.Channel.ATTACHMENT


@dataclass
class Earlier:
    """What an import has stored of an attachment before, and is wrong now."""

    source: Source | None
    is_mislabelled: bool = False
    texts: list[Record] = field(default_factory=list)  # those that show a credential
    held: list[Record] = field(default_factory=list)  # the same, but cited or covered


def masked(document: Document) -> Document:
    """A document without its credentials, and with its pages where they now lie."""
    title = credentials.mask(document.title)[0]
    (body, count) = credentials.mask(document.body)
    if not count or not document.sections:
        return replace(document, title=title, body=body)
    paged = ""
    sections = []
    position = 0
    for section in document.sections:
        paged += document.body[position : section["start"]]
        text = credentials.mask(document.body[section["start"] : section["end"]])[0]
        position = section["end"]
        sections.append(section | {"start": len(paged), "end": len(paged) + len(text)})
        paged += text
    # Where a credential runs over the end of a page, the pages cannot be told apart.
    is_same = paged + document.body[position:] == body
    return replace(document, title=title, body=body, sections=sections if is_same else [])


def stored_as(space: Space, document: Document) -> Source | None:
    """An attachment's source. If it was once stored as a file, its export may have lain elsewhere then."""
    if entry := documents.find_known_entry(space, document):
        return documents.find_source(space, entry)
    same = space.sources.filter(digest=document.digest, channel=Source.Channel.FILE).first()
    return same if same and _is_upload(same, document) else None


def _is_upload(source: Source, document: Document) -> bool:
    """Whether a source came from this very upload. The owner may also have imported the original, as a note."""
    name = PurePath(document.path).name
    is_elsewhere = name.startswith(("file-", "file_")) and PurePath(source.origin).name == name
    return source.origin == document.path[-len(source.origin) :] or is_elsewhere


def compare_stored(source: Source | None, document: Document, *, is_masking: bool) -> Earlier:
    if not source or (source.channel != ATTACHMENT and not _is_upload(source, document)):
        return Earlier(source)
    earlier = Earlier(source, source.channel == Source.Channel.FILE)
    others = services.list_texts(source).exclude(source__digest=document.digest)
    for record in others.select_related("current") if is_masking else ():
        if any(map(credentials.holds_credential, (record.current.title, record.current.body))):
            (earlier.held if _is_held(record) else earlier.texts).append(record)
    return earlier


def _is_held(record: Record) -> bool:
    resting = Q(versions__cited_by__isnull=False) | Q(covers__isnull=False) | Q(evidence_for__isnull=False)
    return Record.objects.filter(resting, pk=record.pk).exists()


def save(space: Space, document: Document, earlier: Earlier, thread: Thread | None) -> None:
    """Save an attachment in place of what was stored of it. Like its conversation, it stays if its export goes."""
    document = replace(document, channel=ATTACHMENT, file="")
    old = earlier.source
    new = documents.save(space, document)
    is_unlinked = thread and new.channel == ATTACHMENT and not new.saved_from_id
    if not (earlier.is_mislabelled or earlier.texts or is_unlinked):
        return
    with write_transaction(space):
        if old and (earlier.is_mislabelled or earlier.texts):
            Imported.objects.filter(record=old.pk).update(record=new.pk, file="")
            Source.objects.filter(record__in=services.list_texts(old)).update(channel=ATTACHMENT, is_note=None)
            if old != new:
                succeed(old, new)
        if thread and space.threads.filter(pk=thread.pk).exists():
            Source.objects.filter(pk=new.pk, channel=ATTACHMENT, saved_from=None).update(saved_from=thread)
        delete_records(Record.objects.filter(pk__in=[each.pk for each in earlier.texts if not _is_held(each)]))
