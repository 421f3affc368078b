"""Writes a space's contents, whichever file they came from. Text is checked and analysed with no lock held."""

from uuid import UUID

from spaces.lib import limits
from spaces.models import Space
from xingxi.transfer import contents
from xingxi.transfer.building import build_hidden_space
from xingxi.transfer.writing.build import Build
from xingxi.transfer.writing.changes import write_changes
from xingxi.transfer.writing.chat import write_sessions
from xingxi.transfer.writing.memories import write_memories, write_relations
from xingxi.transfer.writing.sources import write_sources


def write_space(given: contents.Space, name: str, uuid: UUID) -> Build:
    """Make a space, which nobody sees until it is whole. A copy, with an id of its own, gets new ids throughout."""
    space = Space(uuid=uuid, name=name, kind=given.kind, chat_recall=given.chat_recall, created_at=given.at)
    build = Build(space, list(given.notes), uuid != given.uuid)
    item = contents.label("space", given.id, given.name)
    space.description = build.shortened(item, "description", given.description, limits.DESCRIPTION)
    space.persona = build.shortened(item, "persona", given.persona, limits.PERSONA)
    with build_hidden_space(space):
        write_sessions(build, given.sessions)
        write_sources(build, given.sources)
        write_memories(build, given.memories)
        write_relations(build, given.relations)
        write_changes(build, given.changes)
    return build
