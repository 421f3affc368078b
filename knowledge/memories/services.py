"""A memory's life: proposed, confirmed, edited, archived, merged."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from changes.deletion import delete_records
from changes.services import after_edit
from knowledge.memories import merges, wikilinks
from knowledge.memories.decisions import MEMORY_RULES
from knowledge.memories.sharing import find_next_number, sync_links
from knowledge.memories.wording import Wording, hash_wording
from knowledge.models import Memory, Source
from spaces.accounts import roles
from spaces.lib import limits
from spaces.lib.errors import AppError, NotFoundError, StaleError
from spaces.lib.lookup import find
from spaces.models import Event, Record, Role, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote, author_among, cite
from spaces.review import gate
from spaces.text import records
from spaces.transactions import write_transaction, writes

CITABLE_KINDS = (Record.Kind.SOURCE, Record.Kind.MESSAGE)


def get_memory(space: Space, memory_id: str | UUID) -> Memory:
    return find(Memory.objects.of(space), memory_id, "record__uuid")


def reload_memory(memory: Memory) -> Memory:
    """Read a memory again, since another process may have changed it."""
    return get_memory(memory.space, memory.record.uuid)


def propose(
    space: Space, wording: Wording, quotes: Sequence[Quote], author: Memory.Author, *, actor: Actor | None = None
) -> Memory:
    """Save a pending memory, or return the existing one that says the same, whatever has become of it.

    One that quotes private text waits for its author to share it, unless they wrote it by hand.
    """
    roles.require(space, Role.CONTRIBUTOR)
    wording, is_owner = wording.checked(), author == Memory.Author.OWNER
    private_to = None if is_owner else author_among(quotes)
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
                merges.keep_as_own(existing, quotes)
                check_quotes(space, [], already=existing.record.citations.count())
            return existing
        memory = space.memories.create(
            record=records.save(draft),
            private_to_id=private_to,
            number=None if private_to else find_next_number(space),
            kind=wording.kind,
            author=author,
            digest=wording.digest,
            title_key=wikilinks.title_key(wording.title),
        )
        cite(memory.record, quotes)
        sync_links(memory)
        records.log(memory.record, Event.Action.PROPOSED, actor or Actor(author))
        return memory


def awaits_quotes(memory: Memory, private_to: int | None) -> bool:
    """Whether a memory is in review with no quote left, and can take some that are shared or this person's."""
    is_bare = memory.status == Status.PENDING and not memory.record.citations.exists()
    return is_bare and private_to in (None, memory.private_to_id)


@writes
def write(
    space: Space, wording: Wording, quote: Quote, *, confirm: bool, actor: Actor = OWNER
) -> tuple[Memory, Status | None]:
    """Save the owner's own memory. If they had it already, its status until now comes back too."""
    existing = find_by_current_wording(space, wording.checked())
    memory = propose(space, wording, [quote], Memory.Author.OWNER, actor=actor)
    if confirm:
        # The same words may be waiting as an agent's rule, which is not what the owner chose here.
        memory = accept(memory, actor=actor, outright=memory.kind == wording.kind)
    elif memory.status == Status.ARCHIVED:
        memory = reopen(memory, actor=actor)
    return memory, Status(existing.status) if existing else None


def find_by_current_wording(space: Space, wording: Wording) -> Memory | None:
    return next((memory.survivor for memory in list_by_current_wording(space, wording)), None)


def list_by_current_wording(space: Space, wording: Wording) -> list[Memory]:
    namesakes = Memory.objects.of(space).filter(title_key=wikilinks.title_key(wording.title)).order_by("pk")
    return [memory for memory in namesakes if hash_wording(memory.title, memory.body) == wording.digest]


def find_same_memory(space: Space, wording: Wording) -> Memory | None:
    """The memory that says this, or was proposed so and has been edited or merged since: an agent must not undo that.

    The same lesson as another kind, or for another repository, is a different one.
    """
    for memory in [*list_by_current_wording(space, wording), *Memory.objects.of(space).filter(digest=wording.digest)]:
        if not wording.extras or wording.reach in {get_wording(memory, n).reach for n in (1, memory.revision)}:
            return memory.survivor
    return None


def check_quote_count(quotes: int) -> None:
    if not 1 <= quotes <= limits.QUOTES_PER_MEMORY:
        raise AppError(
            _("A memory needs 1 to %(limit)s quotes, and this one would have %(count)s.")
            % {"limit": limits.QUOTES_PER_MEMORY, "count": quotes}
        )


def check_quotes(space: Space, quotes: Sequence[Quote], already: int = 0) -> None:
    check_quote_count(len(quotes) + already)
    cited = {quote.version.record_id for quote in quotes}
    if space.records.filter(pk__in=cited, kind__in=CITABLE_KINDS).count() != len(cited):
        raise NotFoundError(_("A memory can cite only the sources and the user's messages of its own space."))


def accept(
    memory: Memory, *, actor: Actor = OWNER, revision: int | None = None, was: str | None = None, outright: bool = True
) -> Memory:
    """Confirm a memory. Like `review accept`, a program passes the hold on an agent's rule unless it says not to."""
    return gate.decide(
        MEMORY_RULES, memory, Status.ACCEPTED, actor=actor, revision=revision, was=was, outright=outright
    )


def archive(memory: Memory, *, actor: Actor = OWNER, revision: int | None = None) -> Memory:
    return gate.decide(MEMORY_RULES, memory, Status.ARCHIVED, actor=actor, revision=revision)


def reopen(memory: Memory, *, actor: Actor = OWNER) -> Memory:
    return gate.decide(MEMORY_RULES, memory, Status.PENDING, actor=actor)


def set_status(memory: Memory, status: Status, action: Event.Action, *, actor: Actor = OWNER) -> Memory:
    return gate.decide(MEMORY_RULES, memory, status, actor=actor, outright=True, action=action)


@writes
def restore(memory: Memory, *, actor: Actor = OWNER, revision: int | None = None) -> Memory:
    """Undo an archiving or a merge. A memory that was not confirmed then goes back to review."""
    if (memory := reload_memory(memory)).status != Status.ARCHIVED:
        return memory
    status = Status.ACCEPTED if was_confirmed(memory) and memory.record.citations.exists() else Status.PENDING
    return gate.decide(MEMORY_RULES, memory, status, actor=actor, revision=revision, outright=True)


def was_confirmed(memory: Memory) -> bool:
    """Whether an archived memory was confirmed when it was archived."""
    decisions = Event.objects.filter(
        kind=Event.Kind.MEMORY,
        version__record=memory.record,
        action__in=[Event.Action.CONFIRMED, Event.Action.REOPENED],
    )
    return decisions.order_by("pk").values_list("action", flat=True).last() == Event.Action.CONFIRMED


@writes
def edit_and_accept(
    memory: Memory, wording: Wording, base_revision: int, *, settles: bool | None, actor: Actor
) -> Memory:
    return accept(edit(memory, wording, base_revision, settles=settles, actor=actor), actor=actor, was=Status.PENDING)


@writes
def edit_and_share(
    memory: Memory, wording: Wording, base_revision: int, *, settles: bool | None, actor: Actor
) -> Memory:
    gate.share(MEMORY_RULES, edit(memory, wording, base_revision, settles=settles, actor=actor), actor=actor)
    return reload_memory(memory)


@writes
def edit(
    memory: Memory, wording: Wording, base_revision: int, *, settles: bool | None = None, actor: Actor = OWNER
) -> Memory:
    """Save a new version of a memory. `settles` says whether the edit settles the changes that cover it."""
    memory = reload_memory(memory)
    roles.check_may_decide(actor, memory)
    wording = wording.checked()
    if memory.merged_into:
        raise StaleError(_("Nothing was saved, because this memory has been merged into another."))
    if memory.revision != base_revision:
        raise StaleError(_("This memory was edited elsewhere since you opened it. Compare, then save again."))
    if (wording.title, wording.body, wording.details) == (memory.title, memory.body, memory.details):
        if settles:
            after_edit(memory.record, settles, actor=actor)
        return memory
    old_key = memory.title_key
    memory.record.aliases = wording.lesson.keywords
    records.revise(memory.record, wording.title, wording.body, wording.details)
    memory.kind, memory.title_key, memory.updated_at = wording.kind, wikilinks.title_key(wording.title), timezone.now()
    memory.save()
    wikilinks.follow_rename(memory, old_key)
    sync_links(memory)
    records.log(memory.record, Event.Action.EDITED, actor)
    after_edit(memory.record, settles, actor=actor)
    return memory


def get_wording(memory: Memory, revision: int) -> Wording:
    version = memory.record.versions.filter(number=revision).first()
    if not version:
        raise NotFoundError(_("This memory has no such version."))
    details = dict(version.details or {})
    return Wording(version.title, version.body, details.pop("kind"), details)


@writes
def add_quote(memory: Memory, quote: Quote, *, actor: Actor = OWNER) -> None:
    roles.check_may_decide(actor, reload_memory(memory))
    check_quotes(memory.space, [quote], already=memory.record.citations.count())
    cite(memory.record, [quote])
    merges.keep_as_own(memory, [quote])


@writes
def remove_quote(memory: Memory, citation_id: int, *, actor: Actor = OWNER) -> None:
    """Take a quote from a memory, and with it an excerpt or a submission that nothing else cites."""
    roles.check_may_decide(actor, reload_memory(memory))
    if not memory.record.citations.exclude(pk=citation_id).exists():
        raise AppError(_("A memory must keep one quote. Add another first, or archive the memory."))
    removed = memory.record.citations.filter(pk=citation_id)
    unneeded = list(Source.objects.of(memory.space).stored_only_for(removed).values_list("pk", flat=True))
    removed.delete()
    delete_records(Record.objects.filter(pk__in=unneeded))


@writes
def merge(
    duplicate: Memory, kept: Memory, *, actor: Actor = OWNER, revision: int | None = None, always: bool | None = None
) -> Memory:
    """Archive a duplicate, and give its evidence, relations, changes and standing to `kept`, whose wording stays.

    `always` is the box "Make it standing", if the duplicate's card was on show.
    """
    duplicate, kept = reload_memory(duplicate), get_memory(duplicate.space, kept.record.uuid)
    roles.check_may_decide(actor, duplicate.space)
    duplicate.check_shared()
    kept.check_shared()
    if duplicate.merged_into:
        raise AppError(_("This memory has been merged into “%(title)s” already.") % {"title": duplicate.survivor.title})
    if duplicate == kept or kept.status == Status.ARCHIVED:
        raise AppError(_("Choose another memory to merge into, one that is not archived."))
    if always is not None:
        duplicate.standing_in = duplicate.repository if always else ""
        duplicate.is_standing = always
        duplicate.save(update_fields=["is_standing", "standing_in"])
    merges.hand_over(duplicate, kept, actor)
    check_quotes(kept.space, [], already=kept.record.citations.count())
    gate.decide(MEMORY_RULES, duplicate, Status.ARCHIVED, actor=actor, revision=revision, action=Event.Action.MERGED)
    Memory.objects.filter(pk=duplicate.pk).update(merged_into=kept)
    wikilinks.resolve_links_to(duplicate)
    return kept
