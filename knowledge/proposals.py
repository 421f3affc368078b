"""An agent proposes a memory or a change in one step, and Xingxi finds its evidence."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain

from django.utils.translation import gettext as _

from changes import services as changes
from changes.coverage.claims import find_clauses_about
from changes.models import Change
from knowledge import memories, suggestions
from knowledge.memories import standing
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Source
from knowledge.sources import add_source
from knowledge.sources.corrections import find_change_evidence
from knowledge.suggestions import Part, Withdrawn
from spaces import visibility
from spaces.accounts import roles
from spaces.lib import acting, limits, validation
from spaces.lib.errors import AppError
from spaces.lib.masking import mask
from spaces.models import Record, Role, Space, Status
from spaces.models.actor import Actor
from spaces.quotes import Quote, QuoteFinder
from spaces.search.engine import Search
from spaces.search.highlight import find_best_clause
from spaces.search.query import Query
from spaces.transactions import writes

MESSAGES_TRIED = 20


@dataclass(frozen=True)
class Evidence:
    text: str
    found: Quote | None  # None if it stands nowhere, and so is the agent's own report

    @property
    def private_to(self) -> int | None:
        # A report waits for its author, since it may repeat words that were misquoted, withheld or not yet stored.
        return self.found.private_to if self.found else acting.person_id()

    def saved(self, space: Space, title: str, actor: Actor) -> Quote:
        if self.found:
            return self.found
        source, _is_new = add_source(
            space, title, self.text, Source.Channel.SUBMISSION, actor=actor, private_to=self.private_to
        )
        return Quote(source.record.current, 0, len(self.text))


def find_evidence(space: Space, quote: str, place: Record | None) -> Evidence:
    """Look for a quote in a record, and else in the user's words: the latest, then those most like it.

    A hook stores a prompt with its credentials masked, so a quote that has one is also tried masked, and kept so.
    """
    quote = validation.check_text(quote, "The quote", limits.QUOTE).strip()
    queries = [Query(""), Query(quote[: limits.QUERY], is_literal=True)]
    said = (hit.record for each in queries for hit in Search(space, each).find(Record.Kind.MESSAGE, MESSAGES_TRIED))
    is_citable = place and place.kind in memories.CITABLE_KINDS and not visibility.is_hidden(space, place)
    for record in chain([place] if place and is_citable else [], said):
        if (finder := QuoteFinder(record.current)).locate(quote, 0):
            return Evidence(quote, finder.find(quote))
    masked = mask(quote)
    return Evidence(quote, None) if masked == quote else find_evidence(space, masked, place)


def name_author(quote: Quote) -> str:
    """Whose words some evidence is: "said" for the user's, "source", or "agent"."""
    record = quote.version.record
    speaker = quote.version.speaker_at(quote.start, quote.end)
    if record.kind == Record.Kind.MESSAGE or speaker == "user":
        return "said"
    return "agent" if record.source.is_by_agent or speaker == "assistant" else "source"


@writes
def propose_memory(space: Space, wording: Wording, evidence: Evidence, *, always: bool, actor: Actor) -> Memory:
    roles.require(space, Role.CONTRIBUTOR)
    wording = wording.checked()
    claim = f"{wording.title}\n{wording.body}"
    withdrawn = suggestions.withdraw_repeated(space, evidence.found, claim) if evidence.found else Withdrawn()
    memory = memories.find_same_memory(space, wording)
    if not memory or memories.awaits_quotes(memory, evidence.private_to):
        quote = evidence.saved(space, wording.title, actor)
        memory = memories.propose(space, wording, [quote], Memory.Author.AGENT, actor=actor)
    suggestions.hand_on(memory, withdrawn)
    if (always or withdrawn.was_standing) and memory.status != Status.ARCHIVED:
        standing.suggest(memory)
    return memory


@writes
def propose_change(
    space: Space, statement: changes.Statement, target: Record, evidence: Evidence, *, actor: Actor
) -> Change:
    """Propose a change of the part of a statement that the new one is about."""
    if target.kind in (Record.Kind.SOURCE, Record.Kind.ANSWER):
        raise AppError("Raw material cannot be replaced. Leave out `replaces`, or give a memory or the user's words.")
    earlier = target.change if target.kind == Record.Kind.CHANGE else None  # Then this is the next in its line.
    statement = changes.continue_line(statement, earlier)
    quote = evidence.saved(space, statement.title, actor)
    if statement.kind == Change.Kind.CHANGE and not statement.effective_at:
        statement = replace(statement, effective_at=_find_time_said(quote, target))
    record = earlier.target.record if earlier else target
    part = _find_next_part(statement, earlier) if earlier else None
    change = propose_in_part(statement, record, quote, actor=actor, part=part)
    suggestions.withdraw_repeated(space, quote, f"{statement.title}\n{statement.body}")
    suggestions.withdraw_reversal(change)
    return change


@writes
def turn_into_change(pending: Memory, target: Memory, *, actor: Actor, revision: int | None) -> Change:
    """Propose a pending memory's words as a change of another, from when they were said, and archive it."""
    if memories.reload_memory(pending).status != Status.PENDING:
        raise AppError(_("That item is not waiting for review. It may have been decided already."))
    quote = find_change_evidence(pending.record)
    since = _find_time_said(quote, target.record)
    statement = changes.Statement(
        Change.Kind.CHANGE, limits.shorten(pending.title, limits.CHANGE_TITLE), pending.body, since
    )
    change = propose_in_part(statement, target.record, quote, actor=actor, private_to=pending.private_to_id)
    memories.archive(pending, actor=actor, revision=revision)
    return change


def _find_time_said(quote: Quote, replaced: Record) -> datetime | None:
    """Return when the user said a change, which holds from then, if that was after what it replaces."""
    said = quote.version.record
    return said.at if said.kind == Record.Kind.MESSAGE and said.at > replaced.at else None


def propose_in_part(
    statement: changes.Statement,
    target: Record,
    quote: Quote,
    *,
    actor: Actor,
    part: Part | None = None,
    revision: int | None = None,
    private_to: int | None = None,
) -> Change:
    """Propose a change of some part of a target: by default, the one that the statement is about."""
    part = part or _find_part(statement, target)
    return changes.propose(
        target.space,
        statement,
        target.current,
        quote,
        passage=part.span,
        further=part.further,
        actor=actor,
        revision=revision,
        private_to=private_to,
    )


def _find_part(statement: changes.Statement, target: Record) -> Part:
    if target.kind == Record.Kind.MEMORY:
        return suggestions.find_replaced(statement.body, target)
    body = target.current.body
    span = find_best_clause(body, f"{statement.title} {statement.body}") if target.kind == Record.Kind.MESSAGE else None
    return Part(span, body[slice(*span)] if span else body)


def _find_next_part(statement: changes.Statement, earlier: Change) -> Part:
    """A change of a memory's part is given with the rest of it, which may be what is meant."""
    target = earlier.target.record
    if earlier.end and target.kind == Record.Kind.MEMORY:
        found = _find_part(statement, target)
        if found.span or len(find_clauses_about(target.current.body, statement.body)) > 1:
            return found
    return Part(earlier.span if earlier.end else None, earlier.record.current.body)
