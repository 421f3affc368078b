"""What becomes of the memories that cite a conversation's turns, when some or all of those are deleted."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from changes.deletion import delete_records
from changes.models import Change, Cover
from changes.state.states import list_changes
from knowledge import memories
from knowledge.memories.deletion import delete_memory
from knowledge.memories.tags import seal_tags
from knowledge.models import Memory, Source, Suggestion
from knowledge.sources.services import add_source
from spaces.lib import acting
from spaces.models import Citation, Record, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote, cite, through_excerpts
from spaces.text.outgoing import cut_out
from spaces.transactions import writes


@dataclass(frozen=True)
class Citing:
    proposals: list[Memory]  # never confirmed, and with no other evidence
    confirmed: list[Memory]
    dependent: list[Memory]  # those of the confirmed that have no other evidence

    @property
    def independent(self) -> list[Memory]:
        return [each for each in self.confirmed if each not in self.dependent]


def _list_turn_citations(turns: QuerySet[Record]) -> QuerySet[Citation]:
    """The memories' quotes from some turns, and from their excerpts."""
    return through_excerpts(Citation.objects.filter(version__record__in=turns)).filter(owner__memory__isnull=False)


def _list_excerpts(turns: QuerySet[Record]) -> QuerySet[Record]:
    return Record.objects.filter(kind=Record.Kind.SOURCE, citations__version__record__in=turns)


def list_decided_changes(space: Space, turns: QuerySet[Record]) -> QuerySet[Change]:
    """The shared, confirmed changes that quote some turns. They are the team's, so they keep their excerpts."""
    return list_changes(space).filter(status=Status.ACCEPTED, evidence__in=_list_excerpts(turns))


def list_citing_memories(space: Space, turns: QuerySet[Record]) -> Citing:
    citing = Memory.objects.of(space).filter(pk__in=_list_turn_citations(turns).values("owner")).order_by("number")
    confirmed = [each for each in citing if each.status != Status.PENDING and memories.was_confirmed(each)]
    elsewhere = Citation.objects.filter(owner=OuterRef("pk")).exclude(pk__in=_list_turn_citations(turns))
    alone = list(citing.filter(~Exists(elsewhere)))
    proposals = [each for each in alone if each not in confirmed]
    return Citing(proposals, confirmed, [each for each in alone if each in confirmed])


@writes
def delete_dependent(space: Space, turns: QuerySet[Record], *, actor: Actor) -> None:
    """Delete the confirmed memories that rest only on some turns. Unlike `release`, this takes a reviewer."""
    _delete_memories(list_citing_memories(space, turns).dependent, actor)


def _delete_memories(going: list[Memory], actor: Actor = OWNER) -> None:
    for memory in going:
        if Memory.objects.filter(pk=memory.pk).exists():  # It goes with any that it was merged into.
            delete_memory(memory, actor=actor)


@writes
@acting.unrestricted()
def release(space: Space, turns: QuerySet[Record], *, keep_quotes: bool) -> None:
    """Delete some turns' proposals. A confirmed memory keeps its quotes, or else returns to review without any."""
    citing = list_citing_memories(space, turns)
    # A rejected suggestion leaves its hash. One that was never judged leaves nothing.
    Suggestion.objects.filter(memory__in=citing.proposals, memory__status=Status.PENDING).delete()
    _delete_memories(citing.proposals)
    kept = _list_turn_citations(turns).filter(owner__memory__in=citing.confirmed if keep_quotes else [])
    for citation in kept.filter(version__record__in=turns):
        _keep_as_source(space, citation)
    going = _list_turn_citations(turns).exclude(pk__in=kept.filter(version__record__thread=None))
    seal_tags(going, OWNER)
    going.delete()
    unquoted = _list_excerpts(turns).exclude(versions__cited_by__owner__kind=Record.Kind.MEMORY)
    unquoted = unquoted.exclude(pk__in=list_decided_changes(space, turns).values("evidence"))
    if keys := list(unquoted.values_list("pk", flat=True)):
        delete_records(Record.objects.filter(pk__in=keys))
    bare = Memory.objects.accepted().filter(pk__in=[each.pk for each in citing.confirmed], record__citations=None)
    for memory in bare:
        memories.reopen(memory)


def _keep_as_source(space: Space, citation: Citation) -> None:
    """Give a quote a source of its own, with nothing else of its conversation, not even the title."""
    message = citation.version.record
    text, start = cut_out(citation.version, citation.start, citation.quote)
    end = start + len(citation.quote)
    title = _("Said on %(day)s, in a deleted message") % {"day": timezone.localdate(message.at).isoformat()}
    sections = [{"start": 0, "end": len(text), "role": "user"}]
    source, _is_new = add_source(space, title, text, Source.Channel.CONVERSATION, sections=sections)
    cite(citation.owner, [Quote(source.record.current, start, end)])
    covers = message.covers.filter(Q(end=None) | Q(start__lt=citation.end, end__gt=citation.start))
    for change_id in covers.filter(change__status=Status.ACCEPTED).values_list("change", flat=True):
        Cover.objects.get_or_create(change_id=change_id, record=source.record, start=start, defaults={"end": end})
