"""The links between a space's notes, as they resolve now."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import F, IntegerField
from django.db.models.functions import Greatest, Substr

from knowledge.memories.queries import FIRST_FEW
from knowledge.models import NoteLink, Source
from knowledge.notes import index
from knowledge.notes.plain import to_plain_text
from knowledge.notes.resolver import Resolver, get_folder
from knowledge.notes.syntax import FRONT_MATTER, WIKILINK, Target, get_link_name
from spaces.db.lists import any_of
from spaces.models import Space
from spaces.views.pages import page_url

BEFORE = 80
AFTER = 160
OPENING = 4_000  # characters of a note, in which the end of its properties is looked for


@dataclass(frozen=True)
class Backlink:
    source: Source
    context: str


@dataclass(frozen=True)
class Backlinks:
    first: list[Backlink]
    others: int


def list_linked_pairs(space: Space) -> set[tuple[int, int]]:
    """The keys of the two ends of each link from a live note."""
    resolver = Resolver(space)
    notes = Source.objects.of(space).live_notes()
    folders = {pk: get_folder(origin) for pk, origin in notes.values_list("pk", "origin")}
    links = space.note_links.filter(source__record__is_live=True).values_list("source", "target")
    return {(pk, end) for pk, key in links if pk in folders and (end := resolver.resolve(key, folders[pk]))}


def resolve_addresses(source: Source, targets: Collection[Target]) -> dict[Target, str]:
    """The page that each of a source's links opens. One that leads nowhere is left out."""
    index.catch_up(source.space)
    resolver = Resolver(source.space, {target.key for target in targets})
    folder = get_folder(source.origin)
    ends = {target: resolver.resolve(target.key, folder) if target.key else source.pk for target in targets}
    uuids = dict(source.space.records.filter(pk__in=any_of(filter(None, ends.values()))).values_list("pk", "uuid"))
    return {
        target: page_url("source", source.space, uuids[end], section=target.section) + "#passage" * bool(target.section)
        for target, end in ends.items()
        if end in uuids
    }


def find_backlinks(source: Source) -> Backlinks:
    """The live notes that link to a source, by title, each with the words around its link."""
    if source.channel not in index.VAULT_CHANNELS or not source.record.is_live:
        return Backlinks([], 0)
    index.catch_up(source.space)
    keys = set(source.names.values_list("key", flat=True))
    resolver = Resolver(source.space, keys)
    naming = source.space.note_links.filter(name__in=any_of(map(get_link_name, keys)), source__record__is_live=True)
    rows = naming.order_by("source__record__current__title", "-start").values_list(
        "pk", "source", "source__origin", "target"
    )
    links = {
        note: pk
        for pk, note, origin, key in rows
        if note != source.pk and resolver.resolve(key, get_folder(origin)) == source.pk
    }
    return Backlinks(_add_context(list(links.values())[:FIRST_FEW]), max(len(links) - FIRST_FEW, 0))


def _add_context(link_ids: list[int]) -> list[Backlink]:
    start = Greatest(F("start") - BEFORE, 0, output_field=IntegerField())
    links = (
        NoteLink.objects.filter(pk__in=link_ids)
        .select_related("source__record__current")
        .defer("source__record__current__body")
        .annotate(around=Substr("source__record__current__body", start + 1, BEFORE + AFTER))
        .annotate(opening=Substr("source__record__current__body", 1, OPENING))
        .order_by("source__record__current__title")
    )
    return [Backlink(link.source, _cut_context(link.start, link.around, link.opening)) for link in links]


def _cut_context(start: int, around: str, opening: str) -> str:
    """The words around the link at `start`. One among a note's properties has none."""
    front = FRONT_MATTER.match(opening)
    return "" if front and start < front.end() else _get_line(around, min(start, BEFORE))


def _get_line(text: str, offset: int) -> str:
    """The line of a piece of text at an offset, as it reads, with an ellipsis where the piece has cut it."""
    start = text.rfind("\n", 0, offset) + 1
    end = text.find("\n", offset)
    line = text[start:end] if end >= 0 else text[start:] + "…" * (len(text) == BEFORE + AFTER)
    # A line that only names the note, such as an item of a list, adds nothing to its title.
    if not WIKILINK.sub("", line).strip("-*\"' \t\r"):
        return ""
    return "…" * (not start and offset == BEFORE) + to_plain_text(line)
