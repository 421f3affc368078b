"""Turns what an agent or the model found in a part into proposals."""

from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext as _

from changes import services as changes
from changes.models import Change
from knowledge import memories, proposals, suggestions
from knowledge.compilation.parts import Part
from knowledge.memories import standing
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from knowledge.models.lesson import Lesson, Scope
from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.models import Record, Status
from spaces.models.actor import Actor
from spaces.quotes import Quote
from spaces.transactions import write_transaction


@dataclass(frozen=True)
class Claim:
    title: str
    body: str
    kind: str
    quotes: list[str]
    always: bool = False
    replaces: Record | None = None
    how: str = Change.Kind.CHANGE


@dataclass(frozen=True)
class Outcome:
    class Status(StrEnum):
        PROPOSED = "proposed"
        DUPLICATE = "duplicate"
        REFUSED = "refused"

    status: Status
    record: Record | None = None
    reason: str = ""

    @classmethod
    def of(cls, record: Record, *, is_new: bool) -> "Outcome":
        return cls(cls.Status.PROPOSED if is_new else cls.Status.DUPLICATE, record)

    @classmethod
    def refusal(cls, error: AppError) -> "Outcome":
        return cls(cls.Status.REFUSED, reason=str(error))


def save(part: Part, claim: Claim, actor: Actor) -> Outcome:
    """Propose a claim. A refusal leaves nothing behind, and does not stop the rest of a batch."""
    try:
        with write_transaction(part.space):
            memories.check_quote_count(len(claim.quotes))
            quotes = part.find(claim.quotes, f"{claim.title} {claim.body}")
            if claim.replaces:
                return _save_change(part, claim, claim.replaces, quotes, actor)
            return _save_memory(part, claim, quotes, actor)
    except AppError as error:
        return Outcome.refusal(error)


def _save_memory(part: Part, claim: Claim, quotes: list[Quote], actor: Actor) -> Outcome:
    repository = suggestions.find_repository(quotes[0], claim.kind)
    wording = Wording(claim.title, claim.body, claim.kind, Lesson(scope=Scope(repository)).extras).checked()
    always = claim.always
    for quote in quotes:
        always |= suggestions.withdraw_repeated(part.space, quote, f"{wording.title}\n{wording.body}").was_standing
    known = memories.find_same_memory(part.space, wording) or _find_by_body(part, wording.body, repository)
    if known and known.record.citations.exists():
        return Outcome.of(known.record, is_new=False)
    memory = memories.propose(part.space, wording, quotes, Memory.Author(actor.kind), actor=actor)
    if always and memory.status == Status.PENDING:
        standing.suggest(memory)
    return Outcome.of(memory.record, is_new=memory != known)


def _find_by_body(part: Part, body: str, repository: str) -> Memory | None:
    """A memory that says the same under another title, and holds in this repository."""
    same = Memory.objects.of(part.space).filter(record__current__body=body).order_by("pk")
    return next((memory.survivor for memory in same if memory.repository in ("", repository)), None)


def _save_change(part: Part, claim: Claim, target: Record, quotes: list[Quote], actor: Actor) -> Outcome:
    if not (quote := next((each for each in quotes if len(each.text) <= limits.CHANGE_TEXT), None)):
        raise AppError(_("A change needs a quote of at most 1,000 characters that is not the assistant's."))
    statement = changes.Statement(claim.how, limits.shorten(claim.title, limits.CHANGE_TITLE), claim.body)
    before = part.space.changes.count()
    change = proposals.propose_change(part.space, statement, target, proposals.Evidence(quote.text, quote), actor=actor)
    return Outcome.of(change.record, is_new=part.space.changes.count() > before)
