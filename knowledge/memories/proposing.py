"""Saves new memories, which count for nothing until they are confirmed."""

from collections.abc import Sequence
from dataclasses import replace

from knowledge.memories import wikilinks
from knowledge.memories.decisions import accept, reopen
from knowledge.memories.evidence import awaits_quotes, check_quotes, keep_as_own
from knowledge.memories.lookup import find_by_current_wording, find_same_memory
from knowledge.memories.sharing import find_next_number, sync_links
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from spaces.accounts import roles
from spaces.lib import limits
from spaces.models import Event, Record, Role, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote, cite, find_author
from spaces.text import records
from spaces.text.outgoing import keep_secret
from spaces.transactions import write_transaction, writes


def propose(
    space: Space, wording: Wording, quotes: Sequence[Quote], author: Memory.Author, *, actor: Actor | None = None
) -> Memory:
    """Save a pending memory, or return the existing one that says the same, whatever has become of it.

    One that quotes private text waits for its author to share it, unless they wrote it by hand.
    """
    roles.require(space, Role.CONTRIBUTOR)
    wording = wording.checked()
    is_owner = author == Memory.Author.OWNER
    private_to = None if is_owner else find_author(quotes)
    draft = records.draft(
        space,
        Record.Kind.MEMORY,
        wording.title,
        wording.body,
        details=wording.details,
        aliases=wording.lesson.keywords,
        is_live=False,
        private_to=private_to,
    )
    with write_transaction(space):
        check_quotes(space, quotes)
        if existing := (find_by_current_wording(space, wording) if is_owner else find_same_memory(space, wording)):
            # Without review, a quote joins a memory only by the hand of one who may edit it.
            is_reviewed = is_owner and roles.may_decide(existing)
            if is_reviewed or awaits_quotes(existing, private_to):
                cite(existing.record, quotes)
                keep_as_own(existing, quotes)
                check_quotes(space, [], already=existing.record.citations.count())
            return existing
        memory = space.memories.create(
            record=records.save(draft),
            private_to_id=private_to,
            number=None if private_to else find_next_number(space),
            kind=wording.kind,
            author=author,
            digest=wording.digest,
            title_key=wikilinks.make_title_key(wording.title),
        )
        cite(memory.record, quotes)
        sync_links(memory)
        records.log(memory.record, Event.Action.PROPOSED, actor or Actor(author))
        return memory


@writes
def write(
    space: Space, wording: Wording, quote: Quote, *, confirm: bool, actor: Actor = OWNER
) -> tuple[Memory, Status | None]:
    """Save the owner's own memory. If they had it already, its status until now comes back too."""
    passage = quote.version, quote.start, quote.text
    title, body = keep_secret(wording.title, wording.body, *passage, title_limit=limits.TITLE)
    wording = replace(wording, title=title, body=body)
    existing = find_by_current_wording(space, wording.checked())
    memory = propose(space, wording, [quote], Memory.Author.OWNER, actor=actor)
    if confirm:
        # The same words may be waiting as an agent's rule, which is not what the owner chose here.
        memory = accept(memory, actor=actor, outright=memory.kind == wording.kind)
    elif memory.status == Status.ARCHIVED:
        memory = reopen(memory, actor=actor)
    return memory, Status(existing.status) if existing else None
