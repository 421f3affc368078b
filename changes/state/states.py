"""The states of changes. A state is derived on each reading, since time and switches move it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from changes.models import Change
from changes.state.lines import CoverRow, Position, find_covers_in_force, locate_in_line, pick_latest
from changes.state.loading import load_changes
from changes.state.remainder import Remainder, find_partly_covered, find_remainder_of, join_rest
from spaces import visibility
from spaces.lib import acting
from spaces.lib.lookup import find
from spaces.lib.spans import Span
from spaces.models import Record, Space, Status
from spaces.quotes import Quote
from spaces.search.hits import Hit

State = Change.State
RELATED = ("record__current", "target__record__thread", "evidence__thread")


@dataclass(frozen=True)
class ChangeState:
    """A change with its state, and only such text as may be shown."""

    change: Change
    state: State
    is_hidden: bool
    position: Position
    # The covers in force on each memory whose rest it gives, as the latest change to a part of it.
    carried: dict[int, list[CoverRow]] = field(compare=False)
    as_of: datetime | None = field(compare=False)
    later: Hit | None = field(default=None, compare=False)  # the user's words against it, if they were looked for

    @property
    def successor(self) -> int | None:
        return self.position.successor

    @property
    def uuid(self) -> UUID:
        return self.change.record.uuid

    @property
    def is_anothers(self) -> bool:
        """Whether it is someone else's private change, which has no page for the acting person."""
        return self.change.record.private_to_id not in (None, acting.person_id())

    @property
    def title(self) -> str:
        return "" if self.is_hidden else self.change.record.current.title

    @property
    def statement(self) -> str:
        return "" if self.is_hidden else self.change.record.current.body

    @cached_property
    def body(self) -> str:
        """Its statement, with what else holds of the memories that it has changed a part of."""
        return join_rest(self.statement, [*(each.statement for each in self.siblings), *self._rests])

    @cached_property
    def own_body(self) -> str:
        """Its body, for a reader who is given its siblings apart."""
        return join_rest(self.statement, self._rests)

    @property
    def _rests(self) -> list[str]:
        return [each.text for each in self.remainders]

    @property
    def says_nothing(self) -> bool:
        """Whether all of it is hidden. What it left of a memory is not its own text, and still holds."""
        return self.is_hidden and not self.body

    @property
    def has_only_rest(self) -> bool:
        """Whether its own words are hidden or deleted, so that its body is only what it left of a memory."""
        return bool(self.body) and not self.statement

    @cached_property
    def remainders(self) -> list[Remainder]:
        records = Record.objects.filter(pk__in=self.carried).select_related("current", "thread") if self.carried else ()
        shown = [each for each in records if not visibility.is_hidden(self.change.space, each)]
        return [find_remainder_of(each.current, self.carried[each.pk], self.statement) for each in shown]

    @cached_property
    def siblings(self) -> list["ChangeState"]:
        """The changes that have settled the other parts of those memories."""
        rows = sorted((row for each in self.carried.values() for row in each), key=lambda row: row.start)
        keys = [row.change_id for row in rows if row.kind != Change.Kind.CONFLICT and row.change_id != self.change.pk]
        others = get_states(load_changes(self.change.space, keys), self.as_of) if keys else []
        holding = [each for each in others if each.statement and not each.successor]
        return sorted(holding, key=lambda each: keys.index(each.change.pk))

    @cached_property
    def old(self) -> Quote | None:
        """The statement that this replaced: that of the change before it in its line, or else the target's."""
        if self.is_hidden:
            return None
        earlier = self.position.predecessor
        if not (before := earlier and list_changes(self.change.space).filter(pk=earlier).first()):
            return Quote(self.change.target, *self.change.span)
        return None if is_hidden(before) else Quote(before.record.current, 0, len(before.record.current.body))

    @property
    def old_text(self) -> str:
        return self.old.text if self.old else ""

    @property
    def old_title(self) -> str:
        """The target's title, which names the subject of the whole line."""
        return "" if self.is_hidden else self.change.target.title

    @property
    def kind_label(self) -> str:
        """What it says of the statement that it replaced."""
        return str(Change.Kind(Change.Kind.CORRECTION if self.position.corrects else self.change.kind).label)

    @property
    def meaning(self) -> str:
        """One sentence that tells a model or an agent how to read the change."""
        if self.has_only_rest:
            return "This still holds. Another part of its memory does not, and what replaced that is not available."
        if self.state == State.ACTIVE and self.position.corrects:
            return f"{_explain_change(self.change)} It corrects an earlier change from that time, which was wrong."
        if self.state != State.SUPERSEDED:
            return _explain_change(self.change)
        if until := self.position.held_until:
            return f"This was true from its effective time until {timezone.localdate(until)}. It no longer is."
        return "A later change has replaced this. It does not stand."

    @property
    def target_said_at(self) -> datetime:
        """When the old statement was made. An imported message was said before it was stored."""
        return min(self.change.target.created_at, self.change.target.record.at)

    @property
    def heading(self) -> str:
        return self.title or _("A change whose text is hidden or deleted")


def list_changes(space: Space) -> QuerySet[Change]:
    return space.changes.select_related(*RELATED)


def get_headings(space: Space, record_ids: Collection[int]) -> dict[int, str]:
    """The heading of each of these records that is a change. Its stored title may be one that must stay hidden."""
    return {each.change.pk: each.heading for each in get_states(list_changes(space).filter(pk__in=record_ids))}


def get_change(space: Space, change_id: str | UUID) -> Change:
    return find(list_changes(space), change_id, "record__uuid")


def is_hidden(change: Change) -> bool:
    """Whether the change's target or evidence is hidden chat, which hides its own text too."""
    return visibility.is_hidden(change.space, change.target.record, change.evidence)


def is_stale(change: Change) -> bool:
    return change.target_id != change.target.record.current_id


def get_state(change: Change) -> ChangeState:
    return get_states([change])[0]


def get_states(changes: Iterable[Change], as_of: datetime | None = None) -> list[ChangeState]:
    changes = list(changes)
    partly = find_partly_covered([each.pk for each in changes if each.status == Status.ACCEPTED])
    targets = {change.target.record_id for change in changes}
    covers = find_covers_in_force(targets.union(*partly.values()), as_of)
    latest = {pk: row.change_id for pk, rows in covers.items() if (row := pick_latest(rows))} if partly else {}
    result = []
    for change in changes:
        position = locate_in_line(change, covers.get(change.target.record_id, []))
        carried = {pk: covers[pk] for pk in partly.get(change.pk, ()) if latest.get(pk) == change.pk}
        hidden = is_hidden(change)
        state = _derive_state(change, position.successor, as_of, is_hidden=hidden)
        result.append(ChangeState(change, state, hidden, position, carried, as_of))
    return result


def _derive_state(change: Change, successor: int | None, as_of: datetime | None, *, is_hidden: bool) -> State:
    now = timezone.now()
    checks = [
        (change.status == Status.ARCHIVED, State.ARCHIVED),
        (change.evidence_id is None, State.UNAVAILABLE),
        (is_hidden, State.DISABLED),
        (is_stale(change), State.STALE),
        (change.status == Status.PENDING, State.PENDING),
        (not change.has_started and change.effective_at > max(now, as_of or now), State.SCHEDULED),
        (successor is not None, State.SUPERSEDED),
    ]
    return next((state for holds, state in checks if holds), State.ACTIVE)


def resolve_superseded(
    space: Space, change_ids: Collection[int], as_of: datetime | None = None
) -> dict[int, ChangeState]:
    """For each of these changes in force, itself or whichever has superseded it."""
    loaded: dict[int, ChangeState] = {}
    wanted = set(change_ids)
    while wanted:
        found = get_states(load_changes(space, wanted), as_of)
        loaded |= {each.change.pk: each for each in found}
        wanted = {each.successor for each in found if each.successor} - loaded.keys()
    return {pk: _follow_successors(loaded[pk], loaded) for pk in change_ids if pk in loaded}


def _follow_successors(state: ChangeState, loaded: dict[int, ChangeState]) -> ChangeState:
    passed = {state.change.pk}  # Changes that cover each other's targets can form a circle.
    while state.successor in loaded and state.successor not in passed:
        state = loaded[state.successor]
        passed.add(state.change.pk)
    return state


def find_current_changes(
    space: Space, record_ids: Collection[int], as_of: datetime | None = None
) -> dict[int, ChangeState]:
    """For each of the records that is covered, in whole or in part, the latest change to show with it."""
    newest = {
        pk: row.change_id for pk, rows in find_covers_in_force(record_ids, as_of).items() if (row := pick_latest(rows))
    }
    holding = resolve_superseded(space, set(newest.values()), as_of)
    return {record_id: holding[pk] for record_id, pk in newest.items() if pk in holding}


Covered = dict[int, list[tuple[CoverRow, ChangeState]]]


def find_covered_passages(space: Space, record_ids: Collection[int], as_of: datetime | None = None) -> Covered:
    """Every cover in force on the records, each with the change that now holds in its place."""
    covers = find_covers_in_force(record_ids, as_of)
    holding = resolve_superseded(space, {row.change_id for rows in covers.values() for row in rows}, as_of)
    return {
        pk: [(row, holding[row.change_id]) for row in rows if row.change_id in holding] for pk, rows in covers.items()
    }


def select_changes_touching(covered: Covered, record_id: int, span: Span | None = None) -> list[ChangeState]:
    return deduplicate_changes(change for row, change in covered.get(record_id, ()) if row.touches(span))


def list_line(space: Space, record: Record, span: Span | None = None) -> list[ChangeState]:
    """Every change that covers a record, or this passage of it, through time."""
    covers = record.covers.filter(Q(end=None) | Q(start__lt=span[1], end__gt=span[0])) if span else record.covers
    return get_states(list_changes(space).filter(pk__in=covers.values("change")).order_by("effective_at", "pk"))


def find_holding(space: Space, record: Record, span: Span | None) -> ChangeState | None:
    """Return the change whose statement now stands in place of a record, or of this passage of it."""
    active = [each for each in list_line(space, record, span) if each.state == State.ACTIVE]
    if not active or span:
        return active[-1] if active else None
    return active[-1] if record.covers.filter(change=active[-1].change, end=None).exists() else None


def find_overtaking(waiting: ChangeState) -> ChangeState | None:
    """Return the change in force that would supersede a pending one as soon as that was confirmed."""
    change = waiting.change
    if waiting.state != State.PENDING or waiting.successor in (None, waiting.position.predecessor):
        return None
    holding = find_holding(change.space, change.target.record, change.find_current_passage() or change.span)
    is_later = holding and pick_latest(map(CoverRow.of_target, (change, holding.change))) != CoverRow.of_target(change)
    return holding if is_later else None


def deduplicate_changes(changes: Iterable[ChangeState]) -> list[ChangeState]:
    return list({each.change.pk: each for each in changes}.values())


def _explain_change(change: Change) -> str:
    if change.status != Status.ACCEPTED:
        return "Not confirmed by the owner, so it changes nothing."
    if change.evidence_id is None or is_hidden(change):
        return "The old statement no longer stands. What replaced it is not available."
    if change.kind == Change.Kind.CONFLICT:
        return "Unresolved conflict: neither side is settled, so state neither as fact."
    if change.kind == Change.Kind.CHANGE:
        return "The old statement was true until the effective time. This holds from then on."
    return "The old statement was wrong. This is right."


def directory(space: Space, status: str) -> QuerySet[Change]:
    """A space's changes by `status`: a stored one, "unavailable", or anything else for all."""
    if status == Change.State.UNAVAILABLE:
        return list_changes(space).filter(evidence=None).exclude(status=Status.ARCHIVED)
    return list_changes(space).filter(status=status) if status in Status.values else list_changes(space)
