"""An agent's proposal takes the place of the suggestion made of the same sentence, so that the owner gets one card."""

from django.db.models import Q

from changes.coverage.repeats import share
from knowledge.memories.deletion import delete_memory
from knowledge.models import Memory
from knowledge.suggestions.statements import Statement, find_statements
from spaces.models import Event, Record, Space, Status
from spaces.quotes import Quote
from spaces.search.query.terms import extract_required_terms
from spaces.transactions import without_erasure, writes

SOME = 0.3


@writes
def withdraw_repeated(space: Space, quote: Quote, claim: str) -> bool:
    """Delete the suggestion that a claim with this evidence repeats, unless the owner has touched it.

    Say whether it was offered as a standing memory, so that the claim can be too.
    """
    was_standing = False
    if statement := _find_quoted_statement(quote, claim):
        for memory in Memory.objects.of(space).filter(suggestion__key=statement.key, status=Status.PENDING):
            if _is_untouched(memory):
                was_standing |= memory.standing_suggested
                with without_erasure():  # Its words are the message's.
                    delete_memory(memory)
    return was_standing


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

    best = max(find_statements(quote.version.body), key=fit, default=None)
    return best if best and fit(best) >= SOME else None


def _is_untouched(memory: Memory) -> bool:
    events = Event.objects.filter(Q(version__record=memory.pk) | Q(other=memory.record.current_id))
    is_unjoined = not memory.merged_from.exists() and memory.record.citations.count() == 1
    return is_unjoined and not events.exclude(action=Event.Action.PROPOSED).exists()
