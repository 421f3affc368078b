"""A space as linked Markdown. It is a view, and is never read back."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.db.models import Q
from django.utils.translation import gettext as _

from changes.models import in_force
from changes.state.states import get_states, list_changes
from chat.sessions import list_sessions
from knowledge.models import Memory, Source
from knowledge.notes import index as note_index
from knowledge.notes.resolver import Resolver
from spaces.lib.folder import claim_empty_folder
from spaces.lib.times import iso
from spaces.models import Citation, Space
from xingxi.transfer.wiki import notes, pages
from xingxi.transfer.wiki.names import Names

Files = Iterator[tuple[str, str]]


def build_files(space: Space, *, conversations: bool) -> Files:
    memories = Memory.objects.of(space).accepted().order_by("number")
    cited = Citation.objects.filter(owner__space=space, owner__is_live=True).values("version__record")
    sources = Source.objects.of(space).filter(Q(record__is_live=True) | Q(pk__in=cited)).order_by("pk")
    taken = Names()
    index = defaultdict(list)
    # Notes choose first, since they are linked to by name, and a file's present text before its earlier ones.
    wishes = [
        (source.pk, notes.name_note(source)) for source in sorted(sources.without_text(), key=notes.rank_for_naming)
    ]
    names = {pk: taken.take(name) for pk, name in [*wishes, *memories.values_list("pk", "record__current__title")]}
    note_index.catch_up(space)
    resolver = Resolver(space)
    in_effect = list_changes(space).filter(in_force())
    retired = set(in_effect.values_list("covers__record", flat=True))
    # What another process adds meanwhile has no name, and is left for the next export.
    for memory in (memory for memory in memories.iterator(200) if memory.pk in names):
        heading = _("No longer stands") if memory.pk in retired else memory.get_kind_display()
        index[heading].append(pages.format_link(names, memory.pk, memory.title))
        yield f"memories/{names[memory.pk]}.md", pages.render_memory(memory, names)
    for source in (source for source in sources.iterator(20) if source.pk in names):
        index[_("Sources")].append(pages.format_link(names, source.pk, source.title))
        yield (
            f"sources/{names[source.pk]}.md",
            pages.render_source(source, notes.relink_source(source, resolver, names)),
        )
    for session in list_sessions(space).order_by("updated_at") if conversations else ():
        name = taken.take(f"{iso(session.created_at)[:10]} {session}")
        index[_("Conversations")].append(f"[[{name}]]")
        yield f"conversations/{name}.md", pages.render_conversation(session)
    for change_state in get_states(in_effect.order_by("effective_at")):
        if not change_state.successor and change_state.body:
            target = change_state.change.target
            old = pages.format_link(names, target.record_id, target.title or target.record.get_kind_display())
            index[_("Changes in force")].append(
                f"{old} · {change_state.change.get_kind_display()}: {' '.join(change_state.statement.split())}"
            )
    sections = ["\n- ".join([f"## {heading}", *links]) for heading, links in index.items()]
    yield "index.md", "\n\n".join(filter(None, [f"# {space.name}", space.description, *sections])) + "\n"


def write_folder(space: Space, folder: Path, *, conversations: bool) -> int:
    """Write the wiki into a new or empty folder. Writing over an old export would leave its deleted pages behind."""
    claim_empty_folder(folder)
    count = 0
    for name, text in build_files(space, conversations=conversations):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8", newline="")
        count += 1
    return count


def write_zip(space: Space, file: IO[bytes], *, conversations: bool) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, text in build_files(space, conversations=conversations):
            archive.writestr(name, text)
