"""Stores the names and links of sources.

Saving a source does none of this. A worker catches up in the background, and so does a page that needs the links, so
new sources and those of an earlier release take the same way.
"""

from collections.abc import Iterator

from knowledge.models import NoteLink, Source, SourceName
from knowledge.notes import syntax
from knowledge.notes.properties import parse_aliases
from spaces.db import bulk
from spaces.db.lists import any_of
from spaces.lib.batches import in_batches
from spaces.models import Space
from spaces.transactions import write_transaction

BATCH = 300_000  # characters
# The owner's own material. What an agent or a conversation wrote is no part of the vault.
VAULT_CHANNELS = (Source.Channel.FILE, Source.Channel.PASTE)


def is_markdown(source: Source) -> bool:
    if source.channel == Source.Channel.FILE:
        return bool(syntax.EXTENSION.search(source.origin))
    return source.channel in (Source.Channel.PASTE, Source.Channel.AGENT) and syntax.looks_like_markdown(source.body)


def has_notes(space: Space) -> bool:
    """Whether a space has a note. It indexes only as far as the first."""
    notes = Source.objects.of(space).live_notes()
    return notes.exists() or any(notes.exists() for _batch in _index_batches(space))


def catch_up(space: Space) -> None:
    for _batch in _index_batches(space):
        pass


def _index_batches(space: Space) -> Iterator[None]:
    """Index the sources that are waiting, and yield after each transaction."""
    waiting = Source.objects.of(space).filter(is_note=None)
    for batch in in_batches(list(waiting.values_list("pk", "length")), lambda row: row[1], BATCH):
        if sources := list(waiting.filter(pk__in=any_of(pk for pk, _length in batch))):
            index(space, sources)
        yield


def index(space: Space, sources: list[Source]) -> None:
    in_vault = [source for source in sources if source.channel in VAULT_CHANNELS]
    notes = {source.pk: source for source in in_vault if is_markdown(source)}
    names = [name for source in in_vault for name in _build_names(source, is_note=source.pk in notes)]
    links = [link for note in notes.values() for link in _build_links(note)]
    with write_transaction(space):
        # Another process may have indexed or deleted some meanwhile.
        waiting = Source.objects.filter(pk__in=any_of(source.pk for source in sources), is_note=None)
        due = set(waiting.values_list("pk", flat=True))
        for model, rows in ((SourceName, names), (NoteLink, links)):
            model._default_manager.filter(source__in=any_of(due)).delete()
            bulk.insert([row for row in rows if row.source_id in due])
        waiting.filter(pk__in=any_of(notes)).update(is_note=True)
        waiting.update(is_note=False)


def _build_names(source: Source, *, is_note: bool) -> list[SourceName]:
    aliases = [source.title, *(parse_aliases(source.body) if is_note else ())]
    is_alias = dict.fromkeys(map(syntax.path_key, aliases), True)
    if source.origin:
        is_alias[syntax.get_link_name(syntax.path_key(source.origin))] = False
    return [SourceName(source=source, space=source.space, key=key, is_alias=flag) for key, flag in is_alias.items()]


def _build_links(note: Source) -> list[NoteLink]:
    return [
        NoteLink(source_id=note.pk, space_id=note.space_id, target=key, name=syntax.get_link_name(key), start=start)
        for key, start in syntax.find_links(note.body).items()
    ]
