"""Reads a reply's reference record as it may be shown today."""

from collections.abc import Sequence

from django.db.models import F, Prefetch, QuerySet
from django.db.models.functions import Substr
from django.utils.translation import gettext as _

from changes.coverage.beside import add_title_changes, find_changes_on
from changes.coverage.ties import ShownPassage
from changes.state.states import ChangeState, find_covered_passages, resolve_superseded, select_changes_touching
from chat.models import Message, Reference, Reply, Role
from spaces import visibility
from spaces.lib import limits
from spaces.lib.markdown import Link
from spaces.models import Space
from spaces.views.pages import page_url, passage_url


def with_records() -> QuerySet[Reference]:
    """References with their text. It is cut in the database, since a source's body can run to megabytes."""
    related = Reference.objects.select_related(
        "version__record__thread",
        "version__record__change__evidence__thread",
        "version__record__change__target__record__thread",
        "version__record__summary_item",
        "version__record__source",
        "old",
    )
    text = Substr("version__body", F("start") + 1, F("end") - F("start"))
    return related.defer("version__body").annotate(text=text)  # type: ignore[no-redef]  # It fills the cached property.


def prefetch_citable() -> Prefetch:  # type: ignore[type-arg]
    return Prefetch("reply__references", with_records().exclude(section=Reference.Section.RECENT))


def get_reply(message: Message) -> Reply | None:
    """The reply that generated a message, or None if it was appended or imported."""
    return getattr(message, "reply", None)


def _is_hidden(space: Space, reference: Reference) -> bool:
    record = reference.version.record
    if reference.section == Reference.Section.CHANGE:
        return visibility.is_hidden(space, record.change.evidence, record.change.target.record)
    return reference.section != Reference.Section.RECENT and visibility.is_hidden(space, record)


def visible(space: Space, reply: Reply) -> tuple[list[Reference], int]:
    """The references that may be shown, and how many a recall switch hides."""
    every = list(with_records().filter(reply=reply))
    shown = [reference for reference in every if not _is_hidden(space, reference)]
    return shown, len(every) - len(shown)


def find_later_changes(space: Space, given: Sequence[Reference]) -> dict[int, list[ChangeState]]:
    """The changes that have retired or superseded what each reference says, by its key."""
    covered = find_covered_passages(space, {each.version.record_id for each in given})
    later = resolve_superseded(space, {r.version.record_id for r in given if r.section == Reference.Section.CHANGE})
    on_passages = _find_passage_changes(space, [each for each in given if each.section == Reference.Section.PASSAGE])

    def against(reference: Reference) -> list[ChangeState]:
        if reference.section == Reference.Section.PASSAGE:
            return on_passages[reference.pk]
        if (holding := later.get(record_id := reference.version.record_id)) and holding.change.pk != record_id:
            return [holding]
        return select_changes_touching(covered, record_id, (reference.start, reference.end))

    return {reference.pk: against(reference) for reference in given}


def _find_passage_changes(space: Space, given: list[Reference]) -> dict[int, list[ChangeState]]:
    """A change does not cover a source's passage, but what cites it or what it was copied from."""
    groups = add_title_changes([[ShownPassage(each.version, each.start, each.end, each.text)] for each in given])
    return {each.pk: changes for each, changes in zip(given, find_changes_on(space, groups), strict=True)}


def build_hint(reference: Reference) -> str:
    """The text that a citation shows on hover. A summary item's says who spoke, and a passage's names its source."""
    speaker = {Role.USER: _("You said"), Role.ASSISTANT: _("The assistant suggested"), "": ""}[reference.speaker]
    title = reference.version.title if reference.section == Reference.Section.PASSAGE else ""
    attachment = _("Chat attachment") if reference.is_attachment else ""
    origin = [speaker, _("An agent wrote this") if reference.is_by_agent else "", attachment, title]
    return limits.shorten(": ".join(filter(None, [*origin, reference.text])), 300)


def build_url(space: Space, reference: Reference) -> str:
    record = reference.version.record
    if reference.section == Reference.Section.MEMORY and reference.is_edited:
        return page_url("memory_history", space, record.uuid, new=reference.version.number)
    return passage_url(space, record, reference.start, reference.end)


def build_citation_links(space: Space, reply: Reply) -> dict[str, Link]:
    return {
        str(reference): Link(str(reference).strip("[]"), build_url(space, reference), build_hint(reference))
        for reference in reply.references.all()
        if reference.section != Reference.Section.RECENT and not _is_hidden(space, reference)
    }
