"""Brings the spaces of a file into this installation, each whole or not at all."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from uuid import UUID, uuid4, uuid5

from spaces.lib import acting, limits, validation
from spaces.lib.errors import AppError
from spaces.models import Record, Space
from spaces.search.embeddings import indexer
from spaces.services import building_spaces, is_name_taken
from xingxi.transfer import contents
from xingxi.transfer.building import build_hidden_space
from xingxi.transfer.contents import Note
from xingxi.transfer.spacefile import loader
from xingxi.transfer.spacefile.reader import SpaceFile
from xingxi.transfer.writing import write_space

Given = contents.Space | SpaceFile


@dataclass(frozen=True)
class ImportedSpace:
    space: Space
    is_new: bool
    notes: list[Note] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        space = self.space
        counts = {
            "sources": space.sources.count(),
            "memories": space.memories.count(),
            "relations": space.relations.count(),
            "sessions": space.sessions.count(),
            "messages": space.records.filter(kind__in=[Record.Kind.MESSAGE, Record.Kind.ANSWER]).count(),
            "summaries": space.summaries.count(),
            "changes": space.changes.count(),
        }
        return counts if self.is_new else dict.fromkeys(counts, 0)


def import_spaces(file: contents.Contents, *, only: str | None = None, name: str | None = None) -> list[ImportedSpace]:
    """Import a file's spaces, or `only` the one with that id or name. One that is here already is left as it is."""
    spaces = file.spaces
    if only:
        spaces = [each for each in spaces if only.strip().casefold() in (each.id.casefold(), each.name.casefold())]
    if len(spaces) != 1 and (only or name is not None):
        choices = ", ".join(f"{each.name} ({each.id})" for each in file.spaces)
        raise AppError(f"Say with --space which one of the file's spaces to import: {choices}")
    if name is not None:
        name = validation.check_line(name, "The name", limits.SPACE_NAME)
    # Passages are embedded in order, so those of a hidden space would be passed over for good.
    with building_spaces(), indexer.lock():
        return [_import_space(given, name) for given in spaces]


def _import_space(given: Given, name: str | None) -> ImportedSpace:
    # If a space that the importer cannot see has the id, theirs takes the second, by which it is known next time.
    ids = [given.uuid, uuid5(given.uuid, acting.person_name())]
    existing = Space.objects.filter(uuid__in=ids).first()
    if existing and (name or existing.name).casefold() == existing.name.casefold():
        return ImportedSpace(existing, is_new=False)
    free = (each for each in ids if not existing and not Space._base_manager.filter(uuid=each).exists())
    chosen = name or next(each for each in _suggest_names(given) if not is_name_taken(each))
    space, notes = _write(given, chosen, next(free, uuid4()))
    item = contents.label("space", given.id, given.name)
    if existing:
        notes.append(Note(item, f"It is here already as “{existing.name}”, so this copy and all in it have new ids."))
    elif space.uuid != given.uuid:
        notes.append(Note(item, f"Its id became {space.uuid}, and all in it has new ids."))
    elif str(space.uuid) != given.id.lower():
        notes.append(Note(item, f"Its id became {space.uuid}."))
    if not name and chosen != given.name:
        notes.append(Note(item, f"Its name is taken, empty or too long, and became “{chosen}”."))
    return ImportedSpace(space, True, notes)


def _write(given: Given, name: str, uuid: UUID) -> tuple[Space, list[Note]]:
    if isinstance(given, contents.Space):
        build = write_space(given, name, uuid)
        return build.space, build.notes
    with build_hidden_space(space := Space(**given.space | {"name": name, "uuid": uuid})) as private:
        private.update(loader.load(given, space))
    return space, []


def _suggest_names(given: Given) -> Iterator[str]:
    for suffix in chain([""], (f" ({number})" for number in count(2))):
        yield (limits.shorten(given.name, limits.SPACE_NAME - len(suffix)) or "Imported") + suffix
