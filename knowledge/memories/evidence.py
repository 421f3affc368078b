"""The quotes that a memory rests on. It has one to twelve, all from its own space."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from changes.deletion import delete_records
from knowledge.memories.lookup import reload_memory
from knowledge.memories.tags import seal_tags
from knowledge.models import Memory, Source
from spaces.accounts import roles
from spaces.lib import limits
from spaces.lib.errors import AppError, NotFoundError
from spaces.models import Citation, Record, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote, QuoteFinder, cite
from spaces.transactions import writes

CITABLE_KINDS = (Record.Kind.SOURCE, Record.Kind.MESSAGE)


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


def awaits_quotes(memory: Memory, private_to: int | None) -> bool:
    """Whether a memory is in review with no quote left, and can take some that are shared or this person's."""
    is_bare = memory.status == Status.PENDING and not memory.record.citations.exists()
    return is_bare and private_to in (None, memory.private_to_id)


@writes
def add_quote(memory: Memory, quote: Quote, *, actor: Actor = OWNER) -> None:
    roles.check_may_decide(actor, reload_memory(memory))
    check_quotes(memory.space, [quote], already=memory.record.citations.count())
    cite(memory.record, [quote])
    keep_as_own(memory, [quote])


@writes
def remove_quote(memory: Memory, citation_id: int, *, actor: Actor = OWNER) -> None:
    """Take a quote from a memory, and with it an excerpt or a submission that nothing else cites."""
    roles.check_may_decide(actor, reload_memory(memory))
    if not memory.record.citations.exclude(pk=citation_id).exists():
        raise AppError(_("A memory must keep one quote. Add another first, or archive the memory."))
    removed = memory.record.citations.filter(pk=citation_id)
    unneeded = list(Source.objects.of(memory.space).stored_only_for(removed).values_list("pk", flat=True))
    seal_tags(removed, actor)
    removed.delete()
    delete_records(Record.objects.filter(pk__in=unneeded))


def list_private_quotes(memory: Memory) -> list[Citation]:
    """Return the quotes that sharing a proposal would take out of its author's conversations."""
    private = memory.record.citations.exclude(version__record__private_to=None)
    return list(private.select_related("version")) if memory.private_to_id else []


@writes
def replace_quote(memory: Memory, citation_id: int, text: str) -> None:
    """Put another passage of its text in place of a private quote, so that its author chooses what is shared."""
    for citation in list_private_quotes(reload_memory(memory)):
        if citation.pk == citation_id and citation.quote != text:
            quote = QuoteFinder(citation.version).find(text, near=citation.start)
            citation.start = quote.start
            citation.end = quote.end
            citation.quote = quote.text
            citation.save()


def keep_as_own(memory: Memory, quotes: Iterable[Quote]) -> None:
    """Let quotes that were added by hand outlast the undoing of a merge that gave the same ones."""
    for quote in quotes:
        for citation in memory.record.citations.filter(version=quote.version, start=quote.start, end=quote.end):
            citation.merges.clear()
