"""Finds the waiting item that someone names in a terminal: by a memory's number, or by an id or its start."""

from collections.abc import Iterable

from spaces.lib import limits
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.lookup import with_id
from spaces.models import Space
from xingxi.review import inbox
from xingxi.review.inbox import InboxEntry

SHORTEST_ID = 8
MATCHES_NAMED = 3


def find_entry(space: Space, reference: str) -> InboxEntry:
    reference = reference.strip()
    is_number = len(reference) < SHORTEST_ID
    item_id = _resolve_number(space, reference) if is_number else reference
    found: list[InboxEntry] = []
    for queue in inbox.QUEUES:
        rows = inbox.select_entry_rows(queue, queue.pending(space).filter(with_id(item_id, queue.id_field)))
        found += [inbox.to_entry(queue, row) for row in rows[:MATCHES_NAMED]]
    if len(found) > 1:
        ids = ", ".join(str(entry.uuid) for entry in found[:MATCHES_NAMED])
        raise AppError(f"More than one id starts with {reference}, such as {ids}. Give more of it.")
    if not found:
        name = f"Memory #{reference.removeprefix('#')}" if is_number else f"“{limits.shorten(reference, 40)}”"
        raise NotFoundError(f"{name} is not waiting for review. It may have been decided already.")
    return found[0]


def _resolve_number(space: Space, reference: str) -> str:
    if not (number := reference.removeprefix("#")).isdecimal():
        raise AppError(f"“{reference}” is not a memory's number, and an id needs {SHORTEST_ID} characters or more.")
    if not (uuid := space.memories.filter(number=int(number)).values_list("record__uuid", flat=True).first()):
        raise NotFoundError(f"There is no memory #{number} in this space.")
    return str(uuid)


def find_entries(space: Space, references: Iterable[str]) -> tuple[list[InboxEntry], dict[str, str]]:
    """The items that some references name, each once; and for each of the other references, why it names none."""
    found = {}
    unknown = {}
    for reference in references:
        try:
            entry = find_entry(space, reference)
            found[entry.uuid] = entry
        except AppError as error:
            unknown[reference] = str(error)
    return list(found.values()), unknown
