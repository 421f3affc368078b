"""Hands parts to the owner's agents, and takes their claims."""

from datetime import timedelta
from math import ceil

from django.utils import timezone

from knowledge.compilation import claims, cutting, parts
from knowledge.compilation.claims import Claim, Outcome
from knowledge.compilation.parts import Part
from knowledge.models import Assignment
from knowledge.sources import ledger
from knowledge.sources.ledger import Material, Range
from spaces.accounts import roles
from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.lib.lookup import find
from spaces.models import Role, Space
from spaces.models.actor import Actor
from spaces.transactions import write_transaction, writes

PART_SIZE = 12_000
ITEMS_A_PART = 20
SINGLE_ITEMS = 9
LEASE = timedelta(minutes=15)


def lease_next_part(space: Space) -> tuple[Assignment, Part] | None:
    """Lease the newest part that no other agent holds. It is cut outside the lock, so another may get there first."""
    roles.require(space, Role.CONTRIBUTOR)
    most = _choose_items_per_part(len(ledger.count_left(Material(space)).lengths))
    while part := cutting.cut_next_part(Material(space), PART_SIZE, _list_leased_ranges(space), most=most):
        with write_transaction(space):
            if _is_free(part):
                assignment, _is_new = space.assignments.update_or_create(
                    record_id=part.ranges[0].record_id,
                    ranges=part.ranges,
                    defaults={"lease_until": timezone.now() + LEASE},
                )
                return assignment, part
    return None


def _choose_items_per_part(left: int) -> int:
    """Short items share a part, which saves calls. The last few go singly, so that several agents can finish."""
    return min(max(left - SINGLE_ITEMS, 1), ITEMS_A_PART)


@acting.unrestricted()
def _list_leased_ranges(space: Space) -> list[Range]:
    held = space.assignments.filter(lease_until__gt=timezone.now()).values_list("ranges", flat=True)
    return [Range(*each) for ranges in held for each in ranges]


def _is_free(part: Part) -> bool:
    ids = {each.record_id for each in part.ranges}
    gone = ledger.group_by_record([*_list_leased_ranges(part.space), *ledger.list_ranges(ids)])
    is_taken = any(start < own.end and own.start < end for own in part.ranges for start, end in gone[own.record_id])
    return not is_taken and part.space.records.filter(pk=part.ranges[0].record_id).exists()


@writes
def submit(space: Space, part_id: str, batch: list[Claim | Outcome], actor: Actor) -> list[Outcome]:
    """Propose a part's claims, and mark it as done. Members of the batch that are refused already keep their place."""
    roles.require(space, Role.CONTRIBUTOR)
    assignment = find(space.assignments.all(), part_id)
    part = parts.load(space, [Range(*each) for each in assignment.ranges])
    if not part.passages:
        raise AppError("That part is closed: its recall is off, or it no longer stands. Go on with compile_next.")
    outcomes = [each if isinstance(each, Outcome) else claims.save(part, each, actor) for each in batch]
    ledger.mark_done(space, part.ranges)
    space.assignments.filter(pk=assignment.pk).update(lease_until=None)
    return outcomes


def count_remaining_parts(space: Space) -> int:
    """About how many parts are not done, those that agents hold included."""
    lengths = ledger.count_left(Material(space)).lengths
    count = room = places = 0
    for position, length in enumerate(lengths):
        if places and length + parts.HEADING_LENGTH <= room:
            room = room - length - parts.HEADING_LENGTH
            places = places - 1
        else:
            count += ceil(length / PART_SIZE)
            room = PART_SIZE - length - parts.HEADING_LENGTH
            places = _choose_items_per_part(len(lengths) - position) - 1
    return count
