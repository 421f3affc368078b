"""Reads the audit. It stores no text, so each item is looked up as it now is."""

from dataclasses import dataclass
from uuid import UUID

from changes.state.states import get_headings
from spaces.accounts import roles
from spaces.lib import acting
from spaces.lib.pagination import Page, paginate
from spaces.models import AuditEntry, Record, Role, Space

PAGE = 50


@dataclass(frozen=True)
class AuditItem:
    record: Record
    title: str


def list_space_entries(space: Space, before: str | None) -> Page[AuditEntry]:
    roles.require(space, Role.OWNER)
    return paginate(space.audit.all(), "at", before, PAGE)


def list_server_entries(before: str | None) -> Page[AuditEntry]:
    roles.require_administrator()
    return paginate(AuditEntry.objects.filter(space=None), "at", before, PAGE)


@acting.shared_only()
def load_items(space: Space, page: Page[AuditEntry]) -> dict[UUID | None, AuditItem]:
    """The items that a page names, less those that are deleted or private."""
    named = space.records.filter(uuid__in=[entry.item for entry in page]).exclude(kind=Record.Kind.DELETED)
    records = list(named.select_related("current").defer("current__body", "current__details"))
    headings = get_headings(space, [record.pk for record in records])
    return {record.uuid: AuditItem(record, headings.get(record.pk) or record.current.title) for record in records}
