"""The repository that a record belongs to. A change belongs to its target's."""

from collections.abc import Iterable

from django.db.models import QuerySet

from changes.state.states import ChangeState
from knowledge.models import Memory
from spaces.lib import repositories
from spaces.models import Record, Space, Thread

RULE_KINDS = (Memory.Kind.RULE, Memory.Kind.WORKFLOW)


def get_repository(record: Record) -> str:
    if record.kind == Record.Kind.MEMORY:
        return record.memory.repository
    return record.thread.repository if record.thread else ""


def list_repository_threads(space: Space, repository: str) -> QuerySet[Thread]:
    """The conversations in a repository or, with none, in any."""
    named = space.threads.exclude(repository="")
    if not repository:
        return named
    names = named.values_list("repository", flat=True).distinct()
    return named.filter(repository__in=[name for name in names if repositories.is_same(name, repository)])


def binds_only_elsewhere(record: Record, repository: str) -> bool:
    """Whether it is a rule, a workflow or a standing memory of another repository than this one."""
    if not repository or record.kind != Record.Kind.MEMORY:
        return False
    is_binding = record.memory.kind in RULE_KINDS or record.memory.is_standing
    return is_binding and repositories.is_other(record.memory.repository, repository)


def changes_in_scope(changes: Iterable[ChangeState], repository: str) -> list[ChangeState]:
    return [each for each in changes if not binds_only_elsewhere(each.change.target.record, repository)]


def other_repository(change_state: ChangeState, repository: str) -> str:
    """The repository of a change, if that is another than this one."""
    own = get_repository(change_state.change.target.record) if repository and not change_state.is_hidden else ""
    return own if repositories.is_other(own, repository) else ""
