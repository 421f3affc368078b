"""The inbox by source: each source or conversation, with the waiting items that quote it in the order of its text."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from spaces.lib.errors import NotFoundError
from spaces.lib.lookup import find
from spaces.lib.pagination import Page, parse_cursor
from spaces.models import Citation, Record, Space
from xingxi.review import inbox
from xingxi.review.inbox import InboxEntry

# A message counts as its conversation.
SOURCE_ID = Coalesce("version__record__thread__uuid", "version__record__uuid")
SOURCE_TITLE = Coalesce("version__record__thread__title", "version__title")


@dataclass(frozen=True)
class Group:
    source: UUID | None  # None for the items that are under no source
    title: str = ""
    entries: list[InboxEntry] = field(default_factory=list)


def group_by_source(
    space: Space, kind: str, before: str | None, first: str = ""
) -> tuple[list[Group], Page[InboxEntry]]:
    """A page of groups, and the page of the plain inbox whose cursor leads on from it.

    A group stands, whole, where its newest item does in the plain inbox, so no page reads the rest of the inbox.
    The group of the source named `first` comes before all others.
    """
    leading = _build_groups(space, kind, _resolve_source_ids(space, first)) if first else []
    groups = [] if before else leading
    while True:
        page = inbox.list_entries(space, kind, before)
        found = _build_groups(space, kind, _list_quoted_sources(page))
        earlier = [*leading, *(group for group in found if before and _starts_before(group, before))]
        groups = [*groups, *_drop_repeated_entries([*found, Group(None, entries=page.rows)], earlier)]
        if groups or not page.has_more:
            return groups, page
        before = page.next_before


def _resolve_source_ids(space: Space, source_id: str) -> list[UUID]:
    """A conversation; or a source, with the earlier texts of its file."""
    with suppress(NotFoundError):
        return [find(space.threads.all(), source_id).uuid]
    record = find(space.records.filter(kind=Record.Kind.SOURCE), source_id)
    return [record.uuid, *record.replaces.order_by("-pk").values_list("uuid", flat=True)]


def _list_quoted_sources(entries: Iterable[InboxEntry]) -> list[UUID]:
    places = {entry.pk: place for place, entry in enumerate(entries) if entry.queue.is_grouped}
    quoted = Citation.objects.filter(owner__in=places).values_list("owner", SOURCE_ID)
    return list(dict.fromkeys(source for _owner, source in sorted(quoted, key=lambda row: places[row[0]])))


def _list_quotes(space: Space, sources: Collection[UUID]) -> QuerySet[Citation]:
    threads = space.threads.filter(uuid__in=sources).values_list("pk", flat=True)
    records = Record.objects.filter(Q(uuid__in=sources) | Q(thread__in=list(threads)))
    return Citation.objects.filter(version__record__in=records)


def _build_groups(space: Space, kind: str, sources: list[UUID]) -> list[Group]:
    """The groups of some sources, in their order. An item that quotes two is in both."""
    citations = _list_quotes(space, sources)
    waiting = {
        row.pk: inbox.to_entry(queue, row)
        for queue in inbox.QUEUES
        if queue.is_grouped and kind in ("", queue.name)
        for row in inbox.select_entry_rows(queue, queue.pending(space).filter(pk__in=citations.values("owner")))
    }
    groups: dict[UUID, Group] = {}
    in_order = citations.order_by("version__record", "start", "pk")
    for owner, source, title in in_order.values_list("owner", SOURCE_ID, SOURCE_TITLE):
        if owner in waiting:
            groups.setdefault(source, Group(source, title)).entries.append(waiting[owner])
    return [groups[source] for source in sources if source in groups]


def _starts_before(group: Group, cursor: str) -> bool:
    """Whether a group is on a page that comes before this cursor."""
    return max((entry.at, entry.pk) for entry in group.entries) >= parse_cursor(cursor)


def _drop_repeated_entries(groups: Iterable[Group], earlier: Iterable[Group]) -> list[Group]:
    """The groups, with each item only where it first appears."""
    listed = {entry.uuid for group in earlier for entry in group.entries}
    kept = []
    for group in groups:
        if entries := {entry.uuid: entry for entry in group.entries if entry.uuid not in listed}:
            kept.append(Group(group.source, group.title, list(entries.values())))
            listed.update(entries)
    return kept
