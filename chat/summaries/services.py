"""Stored summaries: saving, reviewing and editing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from changes.coverage import repeats
from changes.deletion import delete_records
from changes.services import after_edit
from chat.models import Message, Summary, SummaryItem
from spaces import quotes
from spaces.lib import validation
from spaces.lib.errors import AppError, StaleError
from spaces.lib.lookup import find
from spaces.models import Event, Record, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.review import gate
from spaces.text import records
from spaces.transactions import write_transaction, writes

ITEM_CHARACTERS = 1_000


@dataclass(frozen=True)
class Point:
    role: str
    body: str
    evidence: list[quotes.Quote]


class SummaryRules(gate.ReviewRules[Summary]):
    revision = F("revision")

    def items(self, space: Space) -> QuerySet[Summary]:
        return _list_summaries(space)

    def build_event(self, item: Summary) -> Event:
        return Event(kind=Event.Kind.SUMMARY, version=item.last_message.record.current)

    def is_private(self, item: Summary) -> bool:
        return bool(item.session.private_to_id)

    def bulk_hold_reason(self, item: Summary) -> str:
        is_held = any(repeats.find_contradicting_changes(item.space, each.record) for each in list_items(item))
        return repeats.explain_hold(str(item.session)) if is_held else ""

    def apply(self, item: Summary, status: Status, actor: Actor) -> bool:
        was = item.status
        item.status = status
        item.save(update_fields=["status"])
        Record.objects.filter(summary_item__summary=item).update(is_live=status == Status.ACCEPTED)
        return was != status


SUMMARY_RULES = SummaryRules()


def _list_summaries(space: Space) -> QuerySet[Summary]:
    return space.summaries.select_related("session__thread")


def get_summary(space: Space, summary_id: str | UUID) -> Summary:
    return find(_list_summaries(space), summary_id)


def list_items(summary: Summary) -> QuerySet[SummaryItem]:
    return summary.items.select_related("record__current").prefetch_related(
        quotes.prefetch_evidence("record__citations")
    )


def check_body(body: str) -> str:
    return validation.check_text(body, _("A summary item"), ITEM_CHARACTERS).strip()


def save(messages: Sequence[Message], points: Sequence[Point]) -> Summary:
    """Save a pending summary of some messages.

    One with no points has nothing to review, and only marks its messages as read.
    """
    session = messages[0].session
    with write_transaction(session):
        summary = session.summaries.create(
            space=session.space,
            first_message=messages[0],
            last_message=messages[-1],
            status=Status.PENDING if points else Status.ARCHIVED,
        )
        for position, point in enumerate(points):
            said_at = max(quote.version.record.at for quote in point.evidence)
            draft = records.draft(
                session.space,
                Record.Kind.SUMMARY_ITEM,
                "",
                point.body,
                thread=session.thread,
                at=said_at,
                is_live=False,
            )
            record = records.save(draft)
            summary.items.create(record=record, position=position, role=point.role)
            quotes.cite(record, point.evidence)
    return summary


def set_status(summary: Summary, status: Status, *, actor: Actor = OWNER, revision: int | None = None) -> None:
    summary.status = gate.decide(SUMMARY_RULES, summary, status, actor=actor, revision=revision).status


@writes
def edit_and_accept(summary: Summary, bodies: Mapping[int, str], base_revision: int, *, actor: Actor) -> None:
    edit(summary, bodies, base_revision)
    set_status(summary, Status.ACCEPTED, actor=actor)


@writes
def edit(summary: Summary, bodies: Mapping[int, str], base_revision: int) -> None:
    """Edit a pending summary. `bodies` is by position, and an emptied one removes its item."""
    summary = get_summary(summary.space, summary.uuid)
    if summary.revision != base_revision or summary.status != Status.PENDING:
        raise StaleError(_("This summary was edited or decided elsewhere. Copy what you typed, and reload."))
    for item in list_items(summary):
        if not (body := bodies.get(item.position, item.body).strip()):
            delete_records(Record.objects.filter(pk=item.pk))
        elif body != item.body:
            before = item.body
            records.revise(item.record, "", check_body(body))
            after_edit(item.record, settles=None, before=before)
    if not summary.items.exists():
        raise AppError(_("That would leave no items. Reject the summary instead."))
    summary.revision += 1
    summary.save(update_fields=["revision"])
