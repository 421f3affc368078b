"""[[Title]] in a memory's body, and the relations that such links stand for."""

import re
import unicodedata

from django.db.models import Q

from knowledge.models import Memory, Relation, WikiLink
from spaces.models import Status
from spaces.pages import page_url
from xingxi.lib.markdown import Link

LINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def title_key(title: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", title).casefold().split())


def links_in(body: str) -> dict[str, tuple[str, str]]:
    """Each link as written, with the key of the title that it names and the text that it shows."""
    found = {}
    for match in LINK.finditer(CODE.sub("", body)):
        title, _, alias = match[1].replace("\\|", "|").partition("|")
        found[match[0]] = (title_key(re.sub(r"#(?=\S).*", "", title)), alias or title)
    return found


def sync(memory: Memory) -> None:
    """After a memory's title or body was saved."""
    memory.wiki_links.all().delete()
    keys = {key for key, _text in links_in(memory.body).values()}
    WikiLink.objects.bulk_create(WikiLink(memory=memory, title_key=key) for key in keys)
    resolve_links_from(memory)
    resolve_links_to(memory)


def resolve_links_to(memory: Memory) -> None:
    naming = WikiLink.objects.filter(title_key=memory.title_key).values("memory")
    linked = memory.incoming.filter(origin=Relation.Origin.LINK).values("source")
    for other in Memory.objects.filter(Q(pk__in=naming) | Q(pk__in=linked)):
        if other.space_id == memory.space_id:
            resolve_links_from(other)


def resolve_links_from(memory: Memory) -> None:
    named = Memory.objects.filter(space=memory.space_id, title_key__in=memory.wiki_links.values("title_key"))
    targets = {survivor or pk for pk, survivor in named.values_list("pk", "merged_into")} - {memory.pk}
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


def page_links(memory: Memory) -> dict[str, Link]:
    """For rendering the body."""
    links = links_in(memory.body)
    named = memory.space.memories.filter(title_key__in=[key for key, _text in links.values()])
    # Of namesakes the last wins, which in this order is the accepted one.
    rows = sorted(named.values_list("status", "title_key", "record__uuid"), reverse=True)
    ids = {key: uuid for _status, key, uuid in rows}
    return {
        written: Link(text, page_url("memory", memory.space, ids[key]))
        for written, (key, text) in links.items()
        if key in ids
    }
