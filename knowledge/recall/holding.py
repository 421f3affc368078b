"""Loads memories that are given without a search."""

from datetime import datetime

from changes.state.states import ChangeState, find_current_changes
from knowledge.models import Memory
from knowledge.recall.items import RecallItem, mask_items
from knowledge.recall.overruled import add_later_words, with_later_words
from knowledge.recall.ranking import add_changes
from spaces.db.lists import any_of
from spaces.lib import limits
from spaces.models import Record, Space
from spaces.search.hits import Hit

# A confirmed memory, or the change that has taken its place.
Holding = RecallItem | ChangeState


def load_holding(space: Space, keys: list[int], as_of: datetime | None = None) -> list[Holding]:
    """Return what now holds of some memories, masked and in their order."""
    if not keys:
        return []
    changed = find_current_changes(space, keys, as_of)
    unchanged = Memory.objects.of(space).accepted().filter(pk__in=any_of(set(keys) - changed.keys()))
    items = [RecallItem(Hit.opening(each.record, limits.MEMORY_BODY)) for each in unchanged.select_related("flag")]
    add_changes(space, items, as_of)
    add_later_words(space, items, as_of)
    found: dict[int, Holding] = {item.record.pk: item for item in mask_items(items)}
    shown = {key: each for key, each in changed.items() if not each.says_nothing}
    found |= dict(zip(shown, with_later_words(space, list(shown.values()), as_of), strict=True))
    holding = [*(found[key] for key in keys if key in found), *_find_changes_beside_rests(space, shown, as_of)]
    return list({get_version_id(each): each for each in holding}.values())


def _find_changes_beside_rests(
    space: Space, changes: dict[int, ChangeState], as_of: datetime | None
) -> list[ChangeState]:
    """The rest of a memory may quote words that another change has retired, as a whole one may."""
    items = [RecallItem(Hit.opening(rest.version.record, 0)) for each in changes.values() for rest in each.remainders]
    add_changes(space, items, as_of)
    given = {other.change.pk for each in changes.values() for other in (each, *each.siblings)}
    return [each for item in items for each in item.changes if not each.is_hidden and each.change.pk not in given]


def with_siblings(holding: Holding) -> list[Holding]:
    """Return a holding, and the changes to the other parts of the memories whose rest it gives."""
    return [holding, *holding.siblings] if isinstance(holding, ChangeState) else [holding]


def get_record(holding: Holding) -> Record:
    return (holding.change if isinstance(holding, ChangeState) else holding).record


def get_version_id(holding: Holding) -> int | None:
    return get_record(holding).current_id
