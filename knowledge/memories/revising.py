"""Saves a memory's next version. The caller holds the transaction, and sees to its changes."""

from django.utils import timezone

from knowledge.memories import wikilinks
from knowledge.memories.sharing import sync_links
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from spaces.models import Event
from spaces.models.actor import Actor
from spaces.text import records


def revise(memory: Memory, wording: Wording, actor: Actor) -> None:
    old_key = memory.title_key
    memory.record.aliases = wording.lesson.keywords
    records.revise(memory.record, wording.title, wording.body, wording.details)
    memory.kind = wording.kind
    memory.title_key = wikilinks.make_title_key(wording.title)
    memory.updated_at = timezone.now()
    memory.save()
    wikilinks.follow_rename(memory, old_key)
    sync_links(memory)
    records.log(memory.record, Event.Action.EDITED, actor)
