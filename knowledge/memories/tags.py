"""Keeps private tags around a wording that repeats what is masked in a memory's quotes, until that is open again."""

from collections.abc import Set
from dataclasses import replace

from django.db.models import QuerySet

from changes.services import after_tagging
from knowledge.memories.revising import revise
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from spaces.lib import limits
from spaces.lib.private_text import ANY_COPY, ENCLOSED, strip_copy_tags
from spaces.models import Citation, Record
from spaces.models.actor import Actor
from spaces.text.outgoing import find_secret_terms, keep_quotes_secret, keep_secret, list_guarded_terms


def fit_tags(
    title: str, body: str, memory: Record, freed: Set[str] = frozenset(), *, title_limit: int = limits.TITLE
) -> tuple[str, str]:
    """Return a title and a body with the tags that they need now.

    Added tags come off only for `freed`, the terms that have just ceased to be secret. Typed ones always stay.
    """
    bare_title, bare_body = strip_copy_tags(title), strip_copy_tags(body)
    if freed & list_guarded_terms(f"{bare_title}\n{bare_body}"):
        title, body = bare_title, bare_body
    title, body = keep_quotes_secret(title, body, memory, title_limit=title_limit)
    if ANY_COPY.search(memory.current.body):
        return title, body
    return keep_secret(title, body, memory.current, 0, memory.current.body, title_limit=title_limit)  # its own secrets


def tag_edit(memory: Memory, wording: Wording) -> Wording:
    """Return an edit with the tags that its quotes ask for. One that only takes tags off is the owner's decision."""
    untagged = [(memory.title, memory.body), (strip_copy_tags(memory.title), strip_copy_tags(memory.body))]
    if (wording.title, wording.body) in untagged:
        return wording
    title, body = keep_quotes_secret(wording.title, wording.body, memory.record, title_limit=limits.TITLE)
    return replace(wording, title=title, body=body)


def retag(memory: Memory, freed: Set[str], actor: Actor) -> None:
    """The caller holds the transaction."""
    _save(memory, *fit_tags(memory.title, memory.body, memory.record, freed), actor=actor)


def seal_tags(going: QuerySet[Citation], actor: Actor) -> None:
    """Make added tags a memory's own before a masked quote of it goes, so that no other file can take them off."""
    for memory in Memory.objects.filter(pk__in=going.values("owner")).select_related("record__current"):
        if ANY_COPY.search(memory.title + memory.body) and list_secret_terms(going.filter(owner=memory.pk)):
            title, body = (ANY_COPY.sub(ENCLOSED.format(r"\1"), text) for text in (memory.title, memory.body))
            _save(memory, title, body, actor=actor)


def list_secret_terms(citations: QuerySet[Citation]) -> set[str]:
    quotes = citations.select_related("version__record")
    return {term for each in quotes for term in find_secret_terms(each.version, each.start, each.quote)}


def _save(memory: Memory, title: str, body: str, *, actor: Actor) -> None:
    before = memory.record.current
    if (title, body) != (memory.title, memory.body):
        revise(memory, Wording(title, body, memory.kind, memory.lesson.extras), actor)
        after_tagging(memory.record, before)
