"""The filters of a search that go by a source's file, or by tags."""

import re
from collections.abc import Iterable, Iterator

from django.db.models import Q, TextField, Value
from django.db.models.functions import Concat, Replace

from knowledge.models import Memory
from knowledge.models.source import FILE_KINDS
from knowledge.notes.properties import parse_tags
from spaces.lib.private_text import strip_private
from spaces.models import Record, Space
from spaces.search.filtering import find_with_all_words
from spaces.search.query import Query


def find_of_kind(space: Space, kind: str) -> Iterable[int]:
    return space.sources.filter(origin__iregex=FILE_KINDS[kind]).values_list("pk", flat=True)


def find_in_folder(space: Space, folder: str) -> Iterable[int]:
    """Return the sources at any depth under a folder, which is given by its name or by the end of its path."""
    path = Concat(Value("/"), Replace("origin", Value("\\"), Value("/")), output_field=TextField())
    name = re.escape(folder.replace("\\", "/").strip("/"))
    return space.sources.alias(path=path).filter(path__iregex=f"/{name}/").values_list("pk", flat=True)


def find_tagged(space: Space, tag: str) -> Iterator[int]:
    """Yield the notes and experiences that have a tag, or one nested under it. The index says which may."""
    tag = tag.removeprefix("#")

    def is_among(tags: Iterable[str]) -> bool:
        return any(f"{each.lower()}/".startswith(f"{tag}/") for each in tags)

    worded = find_with_all_words(space, Record.Kind.SOURCE, Query(tag)).passages(near=False)
    has_tags = Q(current__body__contains="#") | Q(current__body__icontains="tag")
    notes = Record.objects.filter(has_tags, pk__in=worded.values("record")).values_list("pk", "current__body")
    yield from (key for key, body in notes.iterator(100) if is_among(parse_tags(strip_private(body))))
    memories = Memory.objects.of(space).exclude(record__aliases="")
    yield from (memory.pk for memory in memories if is_among(memory.lesson.tags))
