"""Saves what was noticed. The caller holds the transaction."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils import timezone

from changes import services as changes
from changes.coverage.covers import RecordSpan
from changes.deletion import delete_records
from changes.models import Change
from knowledge import memories
from knowledge.memories import standing
from knowledge.memories.scope import list_same_repositories
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Suggestion
from knowledge.models.lesson import Lesson, Scope
from knowledge.suggestions import vetting
from knowledge.suggestions.stance import Stance, read_stance
from knowledge.suggestions.statements import Statement
from knowledge.suggestions.terms import select_names
from knowledge.suggestions.uses import find_purpose
from spaces.lib import limits
from spaces.lib.spans import Span
from spaces.models import Event, Record, Space, Status
from spaces.models.actor import Actor
from spaces.quotes import Quote, cite
from spaces.text import records
from spaces.transactions import without_erasure, write_transaction

TITLE = 80
XINGXI = Actor(Actor.Kind.XINGXI)


class Reversal(NamedTuple):
    target: RecordSpan
    further: tuple[Span, ...]  # other parts of the same memory


class Choice(NamedTuple):
    statement: Statement
    quote: Quote
    repository: str
    repeats: tuple[Quote, ...] = ()  # from other sessions
    reverses: tuple[Reversal, ...] = ()  # The first is the likeliest.
    same: Memory | None = None
    is_known: bool = False  # from a change or a rules file

    @property
    def is_new(self) -> bool:
        return not (self.reverses or self.same or self.is_known)

    @property
    def needs_saving(self) -> bool:
        return self.is_new or bool(self.reverses) or bool(self.same and self.same.status == Status.PENDING)


def may_reverse(choice: Choice, part: RecordSpan) -> bool:
    """Only later words reverse a memory, and only while no change of that part waits that says as much."""
    said_at = choice.quote.version.record.at
    target = part.record
    rivals = Change.objects.filter(part.touching(), target__record=target)
    quoted = target.citations.filter(version__record__kind=Record.Kind.MESSAGE)
    held_since = quoted.order_by("version__record__at").values_list("version__record__at", flat=True).last()
    others = rivals.exclude(pk__in=[each.pk for each in _list_outrun(choice, part)])
    is_outrun = others.filter(Q(status=Status.PENDING) | Q(status=Status.ACCEPTED, effective_at__gt=said_at)).exists()
    rejected = rivals.filter(status=Status.ARCHIVED)
    is_rejected = rejected.filter(record__current__body=_word_change(choice, part)).exists()
    return said_at > (held_since or target.at) and not (is_outrun or is_rejected)


def save(space: Space, choice: Choice) -> list[Record]:
    if choice.reverses:  # The newest proposal is shown first.
        return [_propose_change(space, choice, each) for each in reversed(choice.reverses)]
    memory = _add_repeat(space, choice, choice.same) if choice.same else _propose(space, choice)
    return [memory.record] if memory else []


def is_suggested_change(record: Record) -> bool:
    proposer = records.find_proposer(record) if record.kind == Record.Kind.CHANGE else None
    return bool(proposer and proposer.kind == Actor.Kind.XINGXI)


def list_waiting_reversals(prompt: Record) -> list[Change]:
    """Return the changes that were suggested from earlier words in a prompt's session or repository, and still wait."""
    if not prompt.thread:
        return []
    here = Q(evidence__thread__repository__in=list_same_repositories(prompt.space, prompt.thread.repository))
    waiting = prompt.space.changes.filter(here | Q(evidence__thread=prompt.thread), status=Status.PENDING)
    earlier = waiting.filter(evidence__at__lte=prompt.at).exclude(evidence=prompt)
    changes = earlier.select_related("record__current", "target__record__current", "evidence")
    return [each for each in changes if is_suggested_change(each.record)]


def list_in_order(made: list[Memory]) -> None:
    """Have the inbox, which shows the newest first, show some memories in this order."""
    if made:
        now = timezone.now()
        for position, memory in enumerate(made):
            memory.updated_at = now - timedelta(microseconds=position)
        with write_transaction(made[0]):
            Memory.objects.bulk_update(made, ["updated_at"])


def list_repeated(space: Space) -> list[tuple[int, int]]:
    """Return the key of each waiting proposal that was said in more than one session, and in how many."""
    waiting = space.memories.filter(status=Status.PENDING, pk__in=space.suggestions.values("memory"))
    counted = waiting.annotate(times=Count("record__citations__version__record__thread", distinct=True))
    return list(counted.filter(times__gt=1).values_list("pk", "times"))


def count_sessions(record: Record) -> int:
    return record.citations.exclude(version__record__thread=None).values("version__record__thread").distinct().count()


def build_wording(claim: str, kind: str, repository: str) -> Wording:
    title = limits.shorten(claim.rstrip(".。!！"), TITLE)
    return Wording(title, claim, kind, Lesson(scope=Scope(repository)).extras).checked()


def _propose(space: Space, choice: Choice) -> Memory | None:
    statement = choice.statement
    wording = build_wording(statement.claim, statement.cue.kind, choice.repository)
    if vetting.was_suggested(space, statement, choice.repository) or memories.find_same_memory(space, wording):
        return None
    memory = memories.propose(space, wording, [choice.quote, *choice.repeats], Memory.Author.XINGXI)
    Suggestion.objects.create(space=space, key=statement.key, memory=memory)
    if statement.cue.stands:
        standing.suggest(memory)
    return memories.reload_memory(memory)


def _list_outrun(choice: Choice, part: RecordSpan) -> list[Change]:
    """Return the earlier changes of a part that wait, and are this person's suggestions or name another successor.

    Words that only rule something out say less than those do, and outrun none.
    """
    stance = read_stance(choice.statement.claim)
    if not (stance.is_news and (names := select_names(stance.wanted))):
        return []
    waiting = Change.objects.filter(part.touching(), target__record=part.record, status=Status.PENDING)
    earlier = waiting.filter(effective_at__lt=choice.quote.version.record.at).select_related("record__current")
    return [
        each
        for each in earlier
        if _is_own_suggestion(each, choice) or names - read_stance(each.record.current.body).terms
    ]


def _is_own_suggestion(change: Change, choice: Choice) -> bool:
    is_untouched = change.record.private_to_id == choice.quote.private_to and not change.are_copies_chosen
    return is_untouched and is_suggested_change(change.record)


def _word_change(choice: Choice, part: RecordSpan) -> str:
    claim = choice.statement.claim
    worded = f"{claim} ({implied})" if (implied := _find_implied(read_stance(claim), part)) else claim
    return worded if len(worded) <= limits.CHANGE_TEXT else claim


def _find_implied(new: Stance, part: RecordSpan) -> str:
    """Return what a terse change takes for granted: the words that it restores, or what its two tools are for."""
    old = read_stance(part.text)
    earlier = Change.objects.filter(target__record=part.record, status=Status.ACCEPTED)
    if new.resumed & old.wanted and old.wanted - new.terms and earlier.exists():
        return part.text
    purpose = find_purpose(part.text)
    has_successor = new.is_news and select_names(new.wanted - old.terms)
    is_terse = len(new.terms) <= 2 and not new.purpose
    return purpose if has_successor and is_terse and read_stance(purpose).terms - new.terms else ""


def _propose_change(space: Space, choice: Choice, reversal: Reversal) -> Record:
    part, further = reversal
    statement = changes.Statement(Change.Kind.CHANGE, "", _word_change(choice, part), choice.quote.version.record.at)
    passage = part.span if part.end else None
    if outrun := [each.pk for each in _list_outrun(choice, part) if _is_own_suggestion(each, choice)]:
        with without_erasure():  # Their words are their messages'.
            delete_records(Record.objects.filter(pk__in=outrun))
    old = part.record.current
    return changes.propose(space, statement, old, choice.quote, passage=passage, further=further, actor=XINGXI).record


def _add_repeat(space: Space, choice: Choice, memory: Memory) -> Memory | None:
    """Quote a waiting proposal once more, if this is another session. A team's never gets private words unasked."""
    citations = memory.record.citations
    is_open = space.memories.filter(pk=memory.pk, status=Status.PENDING, private_to=choice.quote.private_to).exists()
    is_quoted = citations.filter(version__record__thread=choice.quote.version.record.thread_id).exists()
    edits = Event.objects.filter(version__record=memory.pk, action=Event.Action.EDITED)
    is_cleaned = bool(memory.private_to_id) and edits.exists()  # The words would bring back what was taken out.
    if not is_open or is_quoted or is_cleaned or citations.count() >= limits.QUOTES_PER_MEMORY:
        return None
    cite(memory.record, [choice.quote])
    if memory.private_to_id:  # So that a page which lacks this quote can no longer share it.
        records.revise(memory.record, memory.title, memory.body, memory.details)
    Suggestion.objects.get_or_create(memory=memory, defaults={"space": space, "key": choice.statement.key})
    return memory
