"""Replaces a suggestion by another proposal of the same sentence, so that the owner gets one card."""

from typing import NamedTuple

from django.db.models import Q

from changes.coverage.repeats import share
from changes.deletion import delete_records
from changes.models import Change
from knowledge.memories import propose
from knowledge.memories.deletion import delete_memory
from knowledge.models import Memory, Suggestion
from knowledge.suggestions.bystanders import list_unclaimed
from knowledge.suggestions.proposing import (
    Choice,
    build_wording,
    count_sessions,
    is_suggested_change,
    save,
)
from knowledge.suggestions.statements import Statement, find_statements
from spaces.lib import limits
from spaces.models import Event, Record, Space, Status
from spaces.quotes import Quote, cite
from spaces.search.query.terms import extract_required_terms
from spaces.transactions import without_erasure, writes

SOME = 0.3


class Withdrawn(NamedTuple):
    """What a suggestion hands on to the proposal that replaces it."""

    was_standing: bool = False  # It was offered as a standing memory.
    key: str = ""
    repeats: tuple[Quote, ...] = ()  # from other sessions


@writes
def withdraw_repeated(space: Space, quote: Quote, claim: str) -> Withdrawn:
    """Delete the suggestion that a claim with this evidence repeats, unless the owner has touched it.

    Any other rule that it holds is suggested by itself.
    """
    withdrawn = Withdrawn()
    if not (statement := _find_quoted_statement(quote, claim)):
        return withdrawn
    unclaimed = list_unclaimed(statement, (quote.start, quote.end), claim)
    within = quote.version.cited_by.filter(start__gte=statement.start, end__lte=statement.end)
    for rule in unclaimed:
        within = within.exclude(start=rule.start, end=rule.end)
    same = Q(suggestion__key=statement.key) | Q(pk__in=within.values("owner"))  # It may be of another time's words.
    for memory in Memory.objects.of(space).filter(same, author=Memory.Author.XINGXI, status=Status.PENDING).distinct():
        if _is_untouched(memory):
            others = memory.record.citations.exclude(version__record__thread=quote.version.record.thread_id)
            repeats = tuple(Quote(each.version, each.start, each.end) for each in others)
            withdrawn = Withdrawn(withdrawn.was_standing or memory.standing_suggested, statement.key, repeats)
            rest = [
                Choice(rule, Quote(quote.version, rule.start, rule.end), memory.repository)
                for rule in unclaimed
                if rule.text in memory.body
            ]
            with without_erasure():  # Its words are the message's.
                delete_memory(memory)
            for choice in rest:
                save(space, choice)
    return withdrawn


@writes
def hand_on(memory: Memory, withdrawn: Withdrawn) -> None:
    """Let a proposal keep the count of how often its suggestion was said."""
    if (
        withdrawn.repeats
        and memory.status == Status.PENDING
        and memory.private_to_id == withdrawn.repeats[0].private_to
    ):
        cite(memory.record, withdrawn.repeats[: limits.QUOTES_PER_MEMORY - memory.record.citations.count()])
        Suggestion.objects.get_or_create(memory=memory, defaults={"space": memory.space, "key": withdrawn.key})


@writes
def withdraw_reversal(change: Change) -> None:
    """Delete the change that was suggested of the same memory as an agent's."""
    twins = Change.objects.filter(target=change.target, status=Status.PENDING)
    for twin in twins.exclude(pk=change.pk):
        if is_suggested_change(twin.record):
            with without_erasure():
                delete_records(Record.objects.filter(pk=twin.pk))


@writes
def turn_into_memory(change: Change) -> Memory:
    """Propose the words of a suggested change as a memory of their own, such as an exception to its target."""
    citation = change.record.citations.get()
    target = change.target.record.memory
    wording = build_wording(citation.quote, target.kind, target.repository)
    quote = Quote(citation.version, citation.start, citation.end)
    memory = propose(change.space, wording, [quote], Memory.Author.XINGXI)
    with without_erasure():
        delete_records(Record.objects.filter(pk=change.pk))
    return memory


def _find_quoted_statement(quote: Quote, claim: str) -> Statement | None:
    """The statement that is most of a quote. Of a quote with much else in it, the one that the claim is about."""
    if quote.version.record.kind != Record.Kind.MESSAGE:
        return None
    terms = extract_required_terms(claim)

    def fit(statement: Statement) -> float:
        overlap = min(statement.end, quote.end) - max(statement.start, quote.start)
        if overlap <= 0:
            return 0
        return share(extract_required_terms(statement.text), terms) + SOME * (2 * overlap > quote.end - quote.start)

    best = max(find_statements(quote.version.body, at_work=True), key=fit, default=None)
    return best if best and fit(best) >= SOME else None


def _is_untouched(memory: Memory) -> bool:
    events = Event.objects.filter(Q(version__record=memory.pk) | Q(other=memory.record.current_id))
    is_unjoined = not memory.merged_from.exists() and memory.record.citations.count() == count_sessions(memory.record)
    return is_unjoined and not events.exclude(action=Event.Action.PROPOSED).exists()
