"""[[Title]] in a memory's body, and the relations that such links stand for."""

import re
import unicodedata

from django.db.models import Q

from knowledge.models import Memory, Relation, WikiLink
from spaces.lib.markdown import Link
from spaces.lib.markdown_patterns import DOUBLE_BRACKETS, strip_code
from spaces.models import Status
from spaces.views.pages import page_url

LINK = re.compile(rf"(?<!\\){DOUBLE_BRACKETS}")
# A memory can be titled "C# tips". In a note's link any # begins a section, as in Obsidian.
SECTION = re.compile(r"#(?=\S).*")
LONGEST_KEY = 600  # An entry of a PostgreSQL index has room for 2,700 bytes.


def make_title_key(title: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", title).casefold().split())[:LONGEST_KEY]


def find_links(body: str) -> dict[str, tuple[str, str]]:
    """Each link as written, with the key of the title that it names and the text that it shows."""
    found = {}
    for match in LINK.finditer(strip_code(body)):
        title, _, alias = match["inside"].replace("\\|", "|").partition("|")
        found[match[0]] = (make_title_key(SECTION.sub("", title)), alias or title)
    return found


def sync(memory: Memory) -> None:
    """Update the links from and to a memory whose title or body was saved."""
    keys = {key for key, _text in find_links(memory.body).values()}
    memory.wiki_links.exclude(title_key__in=keys).delete()
    new_keys = keys.difference(memory.wiki_links.values_list("title_key", flat=True))
    WikiLink.objects.bulk_create(WikiLink(memory=memory, title_key=key) for key in new_keys)
    _resolve_links_from(memory)
    resolve_links_to(memory)


def follow_rename(memory: Memory, old_key: str) -> None:
    """Keep links to the old title pointing at the memory, unless a namesake is left to take them."""
    namesakes = memory.space.memories.filter(title_key=old_key, private_to=None).exclude(status=Status.ARCHIVED)
    if old_key != memory.title_key and not memory.private_to_id and not namesakes.exists():
        WikiLink.objects.filter(title_key=old_key, memory__space=memory.space, renamed=None).update(renamed=memory)


def resolve_links_to(memory: Memory) -> None:
    naming = WikiLink.objects.filter(title_key=memory.title_key).values("memory")
    linked = memory.incoming.filter(origin=Relation.Origin.LINK).values("source")
    for other in Memory.objects.filter(Q(pk__in=naming) | Q(pk__in=linked)):
        if other.space_id == memory.space_id:
            _resolve_links_from(other)


def _resolve_links_from(memory: Memory) -> None:
    targets = {target.pk for _key, target in _resolve_targets(memory)} - {memory.pk}
    links = memory.outgoing.filter(origin=Relation.Origin.LINK)
    links.exclude(target__in=targets).delete()
    for target in targets.difference(links.values_list("target", flat=True)):
        memory.outgoing.create(
            space_id=memory.space_id,
            target_id=target,
            label=Relation.Label.SEMANTIC,
            origin=Relation.Origin.LINK,
            status=Status.ACCEPTED,
        )


def _resolve_targets(memory: Memory) -> list[tuple[str, Memory]]:
    """The key of each link with each memory that it leads to, through renames and merges."""
    if not (links := list(memory.wiki_links.select_related("renamed__record"))):
        return []
    keys = [link.title_key for link in links if not link.renamed]
    named = Memory.objects.filter(space=memory.space_id, title_key__in=keys, private_to=None).select_related("record")
    found = [(link.title_key, link.renamed) for link in links if link.renamed] + [(m.title_key, m) for m in named]
    return [(key, target.survivor) for key, target in found]


def choose_targets(memory: Memory) -> dict[str, Memory]:
    """One memory for each link's key: of namesakes, a confirmed one before a pending or an archived one."""
    rank = [Status.ARCHIVED, Status.PENDING, Status.ACCEPTED]
    return dict(sorted(_resolve_targets(memory), key=lambda pair: rank.index(Status(pair[1].status))))


def build_page_links(memory: Memory) -> dict[str, Link]:
    """The address and text of each [[link]] in a memory's body that leads somewhere."""
    targets = choose_targets(memory)
    return {
        written: Link(text, page_url("memory", memory.space, targets[key].record.uuid))
        for written, (key, text) in find_links(memory.body).items()
        if key in targets
    }
