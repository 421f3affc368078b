"""The three-way merge of two edits that started from the same value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Generic, TypeVar

T = TypeVar("T")
LEAST_LIKENESS = 50  # percent. With less, an item is a new one, which the other edit must not overwrite.


@dataclass(frozen=True)
class _Edit(Generic[T]):
    """What an edit did to a list, by position in the original."""

    kept: dict[int, T]  # each item as it now reads, unless it was removed
    added: dict[int, list[T]]  # the new items before each, and after the last


def pick(base: T, mine: T, theirs: T) -> T:
    """Return their value, unless I changed mine."""
    return theirs if mine == base else mine


def combine_lists(base: Sequence[T], mine: Sequence[T], theirs: Sequence[T]) -> list[T]:
    """Apply two edits to a list, such as the lines of a text. All that either added is kept, theirs first."""
    my_edit = _find_edit(base, mine)
    their_edit = _find_edit(base, theirs)
    combined = _join_additions(their_edit.added.get(0, []), my_edit.added.get(0, []))
    for index, original in enumerate(base):
        item = pick(original, my_edit.kept.get(index), their_edit.kept.get(index))
        if item is not None:
            combined.append(item)
        elif their_edit.kept.get(index, original) != original:  # I removed it without seeing what they wrote in it.
            combined.append(their_edit.kept[index])
        combined += _join_additions(their_edit.added.get(index + 1, []), my_edit.added.get(index + 1, []))
    return combined


def _join_additions(first: list[T], second: list[T]) -> list[T]:
    """Join what two edits added in one place. What both added comes once."""
    shorter, longer = sorted([first, second], key=len)
    is_contained = any(longer[start : start + len(shorter)] == shorter for start in range(len(longer) + 1))
    return list(longer) if is_contained else first + second


def _find_edit(base: Sequence[T], edited: Sequence[T]) -> _Edit[T]:
    origins = {}
    for _tag, start, end, low, high in SequenceMatcher(None, base, edited).get_opcodes():
        for old, new in _pair_alike(base[start:end], edited[low:high]):
            origins[low + new] = start + old
    edit: _Edit[T] = _Edit({}, {})
    following = 0
    for position, item in enumerate(edited):
        if position in origins:
            edit.kept[origins[position]] = item
            following = origins[position] + 1
        else:
            edit.added.setdefault(following, []).append(item)
    return edit


def _pair_alike(old: Sequence[T], new: Sequence[T]) -> Iterator[tuple[int, int]]:
    """Pair each position of the shorter run with that of the item most like it in the longer, keeping their order."""
    from rapidfuzz.fuzz import ratio  # Only a conflict pays for the import.

    if len(old) > len(new):
        yield from ((in_old, in_new) for in_new, in_old in _pair_alike(new, old))
        return
    start = 0
    for index, item in enumerate(old):
        candidates = new[start : len(new) - len(old) + index + 1]
        likeness = [ratio(str(item), str(each)) for each in candidates]
        start += likeness.index(max(likeness))
        if max(likeness) >= LEAST_LIKENESS:
            yield index, start
        start += 1
