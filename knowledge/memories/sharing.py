"""A memory's number and links, which a private proposal gets only when it is shared."""

import re
from difflib import SequenceMatcher

from django.db.models import Max, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from changes.deletion import delete_records, list_unconfirmed_changes
from changes.models import Change
from knowledge.memories import wikilinks
from knowledge.models import (
    DeletedNumber,
    Draft,
    Feedback,
    Memory,
    MemoryFile,
    Relation,
    ServedMemory,
    Source,
    Star,
    Usage,
    WikiLink,
)
from spaces import quotes
from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.models import Event, Record, Space, Version
from spaces.search.query.terms import FUNCTION_WORDS
from spaces.text import records

CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][a-z]+")
HAN_RUN = re.compile(r"[一-鿿]{2,}")


def find_next_number(space: Space) -> int:
    deleted = DeletedNumber.objects.filter(space=space).values_list("number", flat=True)
    last = Memory._base_manager.filter(space=space).aggregate(last=Max("number", default=0))["last"]
    return int(max([last, *deleted])) + 1


def sync_links(memory: Memory) -> None:
    if not memory.private_to_id:
        wikilinks.sync(memory)
        memory.files.all().delete()
        MemoryFile.objects.bulk_create(MemoryFile(memory=memory, path=path) for path in memory.lesson.scope.files)


def share(memory: Memory) -> None:
    """Make a private proposal the space's, as it reads now."""
    _set_drafts_aside(memory)
    records.set_private_to(memory.record, None)
    reports = list(Source.objects.of(memory.space).stored_only_for(memory.record.citations.all()))
    quotes.replace_with_excerpts(memory.record)
    # A report whose quote was cut has made way for a shorter one.
    delete_records(Record.objects.filter(pk__in=[each.pk for each in reports], versions__cited_by=None))
    memory.private_to = None
    memory.updated_at = timezone.now()
    memory.number = memory.number or find_next_number(memory.space)
    memory.save()
    sync_links(memory)


def _set_drafts_aside(memory: Memory) -> None:
    """Keep the earlier versions for their author alone, who may have edited something out before sharing."""
    current = memory.record.current
    earlier = memory.record.versions.exclude(pk=current.pk)
    wordings = earlier.values("number", "title", "body", "details")
    drafts = [Draft(space=memory.space, memory=memory, **each) for each in wordings]
    Draft.objects.bulk_create(drafts, ignore_conflicts=True)  # It may have been shared and withdrawn before.
    earlier.update(title=current.title, body=current.body, details=current.details)


def find_removed_names(old: str, new: str) -> list[str]:
    """Return what may be names that an edit took out of a proposal's text."""
    changed = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    removed = " ".join(old[start:end] for how, start, end, *_new in changed if how != "equal")
    names = [*CAPITALISED.findall(old), *HAN_RUN.findall(removed)]
    gone = (name for name in dict.fromkeys(names) if not re.search(rf"(?i)(?<![a-z]){name}(?![a-z])", new))
    return [name for name in gone if name.lower() not in FUNCTION_WORDS]


def list_versions(memory: Memory) -> list[Version]:
    """Return the versions that the acting person can read, the newest first."""
    sharing = Event.objects.filter(version__record=memory.record, action=Event.Action.SHARED).last()
    readable = Q(number__gte=sharing.version.number if sharing else 0) | Q(number__in=memory.drafts.values("number"))
    return list(memory.record.versions.filter(readable).defer("body").order_by("-number"))


def withdraw(memory: Memory) -> None:
    """Make a pending memory the acting person's again. It keeps its number, which others have seen."""
    memory.private_to_id = acting.person_id()
    with acting.unrestricted():
        _delete_others_private_changes(memory)
        _check_nothing_rests_on(memory)
        _detach(memory)
    memory.save(update_fields=["private_to"])
    records.set_private_to(memory.record, memory.private_to_id)
    wikilinks.resolve_links_to(memory)


def _delete_others_private_changes(memory: Memory) -> None:
    """They would show its text, and a refusal because of them would tell of them. Their evidence stays."""
    changes = list_unconfirmed_changes([memory.pk]).filter(record__private_to__isnull=False)
    keys = changes.exclude(record__private_to=memory.private_to_id).values_list("pk", flat=True)
    delete_records(Record.objects.filter(pk__in=list(keys)))


def _check_nothing_rests_on(memory: Memory) -> None:
    if memory.merged_from.exists():
        raise AppError(_("This cannot be withdrawn while another memory is merged into it."))
    edits = Event.objects.filter(version__record=memory.record, action=Event.Action.EDITED)
    if edits.exclude(user_name=acting.person_name()).exists():
        raise AppError(_("This cannot be withdrawn, since someone else has edited it. A reviewer can delete it."))
    if Change.objects.filter(target__record=memory.record).exists():
        raise AppError(_("This cannot be withdrawn, since a change to it has been written. A reviewer can delete it."))


def _detach(memory: Memory) -> None:
    """Remove what leads to a memory from rows that others see, since a forward relation is not filtered."""
    Relation.objects.filter(Q(source=memory) | Q(target=memory)).delete()
    at_either_end = Q(version__record=memory.record) | Q(other__record=memory.record)
    Event.objects.filter(at_either_end, space=memory.space_id, kind=Event.Kind.RELATION).delete()
    WikiLink.objects.filter(renamed=memory).update(renamed=None)
    for model in (WikiLink, MemoryFile, Star, Usage, ServedMemory, Feedback):
        model.objects.filter(memory=memory).delete()
