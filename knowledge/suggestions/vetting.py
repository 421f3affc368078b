"""The reasons, beyond its own words, why a statement is not proposed."""

from django.db.models.functions import Substr

from changes.coverage.beside import untouched
from changes.coverage.repeats import find_repeated_changes
from changes.coverage.ties import ShownPassage
from changes.state.loading import has_changes
from knowledge.memories.scope import name_other_repository
from knowledge.models import Memory
from knowledge.suggestions.prose import TYPED
from knowledge.suggestions.statements import Statement, sets_a_scene
from spaces.lib import repositories
from spaces.models import Record, Space, Status
from spaces.quotes import Quote

EARLIER_TURNS = 100


def was_suggested(space: Space, statement: Statement, repository: str) -> bool:
    """Whether it has had its card. Only a rule that waits or holds in another repository gets a second."""
    earlier = space.suggestions.filter(key=statement.key).select_related("memory__record__current")
    return any(not (each.memory and holds_elsewhere(each.memory, repository)) for each in earlier)


def was_deleted(space: Space, statement: Statement) -> bool:
    """Whether it has had its card, and no memory of that is left."""
    return set(space.suggestions.filter(key=statement.key).values_list("memory", flat=True)) == {None}


def holds_elsewhere(memory: Memory, repository: str) -> bool:
    return memory.status != Status.ARCHIVED and repositories.is_other(memory.repository, repository)


def is_cited(quote: Quote) -> bool:
    """Whether a memory or a change has been made of a passage, whatever became of it."""
    overlapping = quote.version.cited_by.filter(start__lt=quote.end, end__gt=quote.start)
    return overlapping.exclude(owner__kind=Record.Kind.SUMMARY_ITEM).exists()


def is_retired(space: Space, quote: Quote, repository: str) -> bool:
    """Whether a change covers a passage, or has retired what it says. A repository's rule can be made again later."""
    if not has_changes(space):
        return False
    (left,) = untouched(space, [ShownPassage(quote.version, quote.start, quote.end, quote.text)])
    here = [each for each in find_repeated_changes(space, quote.text) if not name_other_repository(each, repository)]
    is_outdated = any(not repository or each.change.created_at > quote.version.record.at for each in here)
    return left != [(quote.start, quote.end)] or is_outdated


def is_in_a_scene(message: Record) -> bool:
    earlier = Record.objects.filter(thread=message.thread_id, kind=Record.Kind.MESSAGE, position__lte=message.position)
    openings = earlier.order_by("-position").values_list(Substr("current__body", 1, TYPED), flat=True)
    return any(map(sets_a_scene, openings[:EARLIER_TURNS]))
