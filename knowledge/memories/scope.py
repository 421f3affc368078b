"""The repository and the files that a record belongs to. A change belongs to its target's."""

from collections.abc import Callable, Iterable, Sequence

from django.db.models import Q, QuerySet

from changes.state.states import ChangeState
from knowledge.models import Memory, MemoryFile
from spaces.lib import repositories
from spaces.lib.paths import matches
from spaces.models import Record, Space, Thread
from spaces.models.privacy import fetch_in_sight, in_sight_sql

RULE_KINDS = (Memory.Kind.RULE, Memory.Kind.WORKFLOW)
_REPOSITORIES = f"""
    SELECT DISTINCT repository FROM spaces_thread thread
    WHERE space_id = %(space)s AND repository > '' AND {in_sight_sql("thread")}"""


def get_repository(record: Record) -> str:
    if record.kind == Record.Kind.MEMORY:
        return record.memory.repository
    if record.kind == Record.Kind.DELETED:
        return str((record.current.details or {}).get("repository", ""))
    return record.thread.repository if record.thread else ""


def list_repositories(space: Space) -> list[str]:
    """Return the repositories in which conversations were held."""
    return [name for (name,) in fetch_in_sight(_REPOSITORIES, space=space.pk)]


def find_latest_repository(space: Space) -> str:
    """Return the repository of the latest session, for a page to start on."""
    return space.hook_events.order_by("at").values_list("repository", flat=True).last() or ""


def list_same_repositories(space: Space, repository: str) -> frozenset[str]:
    """Return the names that a repository has in a space's conversations."""
    return frozenset(name for name in list_repositories(space) if repositories.is_same(name, repository))


def list_repository_threads(space: Space, repository: str) -> QuerySet[Thread]:
    """Return the conversations in a repository or, with none, in any."""
    if repository:
        return space.threads.filter(repository__in=list_same_repositories(space, repository))
    return space.threads.exclude(repository="")


def binds_only_elsewhere(record: Record, repository: str) -> bool:
    """Whether it is a rule, a workflow or a standing memory of another repository than this one."""
    if not repository or record.kind not in (Record.Kind.MEMORY, Record.Kind.DELETED):
        return False
    is_binding = record.kind == Record.Kind.DELETED or record.memory.kind in RULE_KINDS or record.memory.is_standing
    return is_binding and repositories.is_other(get_repository(record), repository)


def select_changes_in_scope(changes: Iterable[ChangeState], repository: str) -> list[ChangeState]:
    return [each for each in changes if not binds_only_elsewhere(_get_subject(each), repository)]


def name_other_repository(change_state: ChangeState, repository: str) -> str:
    """The repository of a change, if that is another than this one."""
    own = get_repository(_get_subject(change_state)) if repository and not change_state.says_nothing else ""
    return own if repositories.is_other(own, repository) else ""


def _get_subject(change_state: ChangeState) -> Record:
    """A hidden change gives only the rest of a memory, which holds where that memory does."""
    rests = change_state.remainders if change_state.is_hidden else []
    return rests[0].version.record if rests else change_state.change.target.record


def find_keys_for_files(space: Space, paths: Sequence[str], matches: Callable[[str, str], bool] = matches) -> list[int]:
    """Return the keys of the confirmed memories whose paths match one of some files, newest first."""
    # The database leaves out the plain paths of other files.
    candidates = Q(path__regex=r"[*?{/]$|[*?{]|\[")
    for name in {part for path in paths for part in path.split("/") if part}:
        candidates |= Q(path__endswith=name)
    rows = MemoryFile.objects.filter(candidates, memory__space=space, memory__record__is_live=True)
    patterns = rows.order_by("-memory__updated_at").values_list("memory", "path")
    return list({key: None for key, pattern in patterns if any(matches(pattern, path) for path in paths)})
