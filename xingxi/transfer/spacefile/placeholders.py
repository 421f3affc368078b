"""Wordless stand-ins for other members' private changes, without which the memories that those retire would return."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Model

from changes.coverage.covers import index_old_wording
from changes.models import Change, Cover
from spaces.models import Record, Space, Status, Version
from spaces.text import records
from spaces.transactions import write_transaction
from xingxi.transfer.spacefile.tables import Row


def find_placeholders(space: Space) -> dict[type[Model], list[Row]]:
    """By model, the rows that those changes would have if their targets and evidence had been deleted."""
    retiring = Cover.objects.filter(change__space=space, change__status=Status.ACCEPTED).values("change")
    unseen = Change._base_manager.filter(pk__in=retiring).exclude(pk__in=space.changes.values("pk"))
    rows = defaultdict(list)
    for change in unseen.select_related("record", "target__record"):
        for row in _build_rows(change):
            rows[type(row)].append(vars(row))
    return rows


def index_placeholders(space: Space) -> None:
    """Let each be found by the memories that it covers, since the rest of those comes with it."""
    for change in space.changes.filter(status=Status.ACCEPTED, evidence=None, record__is_live=False):
        with write_transaction(None):
            records.set_live(change.record, True)
            index_old_wording(change)


def _build_rows(change: Change) -> Iterator[Model]:
    """A row that is made up has a negative key, which no stored one has."""
    own = change.pk
    target = -change.pk
    at = change.created_at
    target_kind = (change.target.details or {}).get("kind", change.target.record.kind)
    yield Record(pk=own, uuid=change.record.uuid, kind=Record.Kind.CHANGE, is_live=False, at=at)
    yield Version(pk=change.record.current_id, record_id=own, number=1, created_at=at)
    yield Record(pk=target, kind=Record.Kind.DELETED, is_live=False, at=at)
    yield Version(pk=target, record_id=target, number=1, created_at=at, details={"kind": target_kind})
    yield Cover(pk=target, change_id=own, record_id=target)
    yield Change(
        record_id=own,
        kind=change.kind,
        status=Status.ACCEPTED,
        target_id=target,
        effective_at=change.effective_at,
        has_started=change.has_started,
        needs_decision=False,
        created_at=at,
    )
