"""Keeps memories in step with the files that they name, as hooks find those renamed or deleted."""

from collections.abc import Iterator, Mapping

from django.db.models import Q

from knowledge.memories.flags import raise_flag
from knowledge.models import Flag, FlagReport, Memory
from spaces.accounts import roles
from spaces.lib import repositories
from spaces.lib.paths import find_file_names
from spaces.models import Role, Space
from spaces.models.actor import IMPORT
from spaces.transactions import writes


@writes
def follow_moves(space: Space, repository: str, moves: Mapping[str, str]) -> None:
    """Have a renamed file bring its memories. Flag those of a deleted one, once for each file."""
    for name, new_path in moves.items() if roles.may(space, Role.CONTRIBUTOR) else ():
        for memory in _list_naming(space, repository, name):
            if new_path:
                memory.files.get_or_create(path=new_path)
            elif not FlagReport.objects.filter(flag=memory.pk, reason=Flag.Reason.CODE_GONE, note=name).exists():
                raise_flag(memory, Flag.Reason.CODE_GONE, name, IMPORT)


def _list_naming(space: Space, repository: str, name: str) -> Iterator[Memory]:
    """A memory that holds everywhere is left alone, since another clone may yet have the file."""
    naming = Q(record__current__body__contains=name) | Q(record__current__title__contains=name) | Q(files__path=name)
    for memory in Memory.objects.of(space).accepted().filter(naming).distinct():
        named = [*memory.lesson.scope.files, *find_file_names(f"{memory.title}\n{memory.body}")]
        if name in named and memory.repository and repositories.is_same(memory.repository, repository):
            yield memory
