"""Carries out the "keep" or "drop" with which a person answers a notice in their host."""

from changes import services as changes
from knowledge import memories, suggestions
from knowledge.proposals import turn_into_change
from mcpbridge.hooks import notices
from mcpbridge.hooks.client.reports import Report
from mcpbridge.hooks.offers import get_revision, is_team
from mcpbridge.models import Offer
from spaces.lib.errors import AppError
from spaces.models import Event, Imported, Record, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.transactions import write_transaction, writes


def decide(space: Space, report: Report, *, is_by_key: bool) -> str:
    """Carry out a reply such as "keep 7kq2", and return what the person is told."""
    verb, _space, code = report.text.partition(" ")
    if is_by_key or is_team(space):
        return notices.explain_team(space)
    offers = space.offers.filter(session_key=Imported.make_key(report.identity)).exclude(code="")
    with write_transaction(space):
        offer = offers.filter(code=code).select_related("record__current").first()
        if not (offer and offer.record) or offer.is_used or not _is_as_shown(offer, offer.record):
            return notices.explain_refusal(space, offer)
        twins = list(offers.filter(record=offer.record).values_list("pk", flat=True))
        if verb == "keep" and (rival := _find_unseen_rival(offer, offer.record)):
            offers.filter(pk__in=twins).delete()  # So that it is offered afresh, with a code for either.
            return notices.explain_rival(offer.record, rival)
        try:
            decided = _decide(offer, offer.record, OWNER.named(report.host), is_kept=verb == "keep")
        except AppError as error:
            return notices.explain_error(offer.record, error)
        offers.filter(pk__in=twins).update(is_used=True, record=decided)
    return notices.format_outcome(decided, is_kept=verb == "keep")


@writes
def _decide(offer: Offer, record: Record, actor: Actor, *, is_kept: bool) -> Record:
    """Return the record that was decided. A second code makes a change of a memory, or a memory of a change."""
    revision = offer.revision
    if offer.rival and is_kept and record.kind == Record.Kind.CHANGE:
        record = suggestions.turn_into_memory(record.change).record
        revision = record.current.number
    elif offer.rival and is_kept:
        record = turn_into_change(record.memory, offer.rival.record.memory, actor=actor, revision=revision).record
        revision = offer.rival.number
    if record.kind == Record.Kind.MEMORY and is_kept:
        memories.accept(record.memory, actor=actor, revision=revision, was=Status.PENDING, outright=False)
    elif record.kind == Record.Kind.MEMORY:
        memories.archive(record.memory, actor=actor, revision=revision)
    elif is_kept:
        changes.accept(record.change, actor=actor, revision=revision, was=Status.PENDING)
    else:
        changes.archive(record.change, actor=actor, revision=revision)
    return record


def _find_unseen_rival(offer: Offer, record: Record) -> str:
    """Return what a proposal contradicts, if that was confirmed after the proposal was shown."""
    if record.kind != Record.Kind.MEMORY or offer.rival or not (rival := suggestions.find_contradicted(record.memory)):
        return ""
    confirmed = Event.objects.filter(action=Event.Action.CONFIRMED, at__gt=offer.at)
    return rival.text if confirmed.filter(version__record=rival.record).exists() else ""


def _is_as_shown(offer: Offer, record: Record) -> bool:
    item = record.memory if record.kind == Record.Kind.MEMORY else record.change
    return item.status == Status.PENDING and get_revision(record) == offer.revision
