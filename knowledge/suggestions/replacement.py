"""Replaces a suggestion by another proposal of the same sentence, so that the owner gets one card."""

import re
from typing import NamedTuple

from django.db.models import Q

from changes.coverage.repeats import share
from changes.deletion import delete_records
from changes.models import Change
from knowledge.memories import propose
from knowledge.memories.deletion import delete_memory
from knowledge.models import Memory, Suggestion
from knowledge.suggestions.bystanders import list_unclaimed
from knowledge.suggestions.corrections import READ, is_correction
from knowledge.suggestions.likeness import says_already
from knowledge.suggestions.proposing import (
    Choice,
    build_wording,
    count_sessions,
    is_suggested_change,
    list_waiting_reversals,
    save,
)
from knowledge.suggestions.qualifiers import RETRACTION
from knowledge.suggestions.stance import read_stance
from knowledge.suggestions.statements import Statement, find_statements, normalise
from knowledge.suggestions.terms import extract_terms, select_names
from spaces.lib import limits
from spaces.models import Event, Record, Space, Status
from spaces.quotes import Quote, cite
from spaces.search.query.terms import extract_required_terms
from spaces.transactions import without_erasure, write_transaction, writes

SOME = 0.3
# The thing must end its phrase: to go "back to the X upgrade" is to take up a task.
STAYS = re.compile(
    r"(?:\b(?:stay\w* (?:on|with)|stick\w* (?:to|with)|back (?:to|on)) |还是(?:继续)?用 ?|[换改]回 ?)"
    r"(?P<thing>[a-z][\w.+-]*?|[一-鿿]{2,6}?)(?= ?(?:[,.;!，。；！吧了]|$|(?:for|instead|after all|because|then)\b))"
)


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


def withdraw_taken_back(prompt: Record, statements: list[Statement]) -> list[Statement]:
    """Delete the changes that were suggested from a person's earlier words here, if they now go back on those.

    Return the statements that say nothing more than that.
    """
    body = prompt.current.body
    said = [*(each.text for each in statements), *([body[:READ]] if is_correction(body) else [])]
    is_retraction = RETRACTION.match(normalise(body[:READ]))
    spent: list[Statement] = []
    for change in list_waiting_reversals(prompt) if said or is_retraction else ():
        is_named = any(_takes_back(each, change, prompt) or _calls_off(each, change) for each in said)
        if is_named or (is_retraction and _is_from_last_prompt(change, prompt)):
            spent += [each for each in statements if _calls_off(each.text, change)]
            _withdraw(change)
    return spent


def withdraw_outrun(prompt: Record) -> None:
    """Delete a session's suggested changes whose successor a correction gives up, though it proposed no other."""
    opening = prompt.current.body[:READ]
    for change in list_waiting_reversals(prompt) if is_correction(opening) else ():
        is_same_session = change.evidence and change.evidence.thread_id == prompt.thread_id
        if is_same_session and read_stance(opening).gives_up(read_stance(change.record.current.body)):
            _withdraw(change)


def _withdraw(change: Change) -> None:
    with write_transaction(change), without_erasure():
        delete_records(Record.objects.filter(pk=change.pk, change__status=Status.PENDING))


def _is_from_last_prompt(change: Change, prompt: Record) -> bool:
    earlier = Record.objects.filter(thread=prompt.thread_id, kind=Record.Kind.MESSAGE, position__lt=prompt.position)
    return change.evidence_id == earlier.order_by("position").values_list("pk", flat=True).last()


def _calls_off(text: str, change: Change) -> bool:
    """Whether a text gives up the successor that a change names, and names no other."""
    new = read_stance(text)
    old = read_stance(change.target.body).terms
    successor = select_names(read_stance(change.record.current.body).wanted - old)
    return bool(new.objects & successor) and select_names(new.terms) <= successor | old


def _takes_back(text: str, change: Change, prompt: Record) -> bool:
    """In another session, to name what a change gave up is not enough: that may be for another purpose."""
    new = read_stance(text)
    news = read_stance(change.record.current.body)
    old = read_stance(change.target.body[change.start : change.end])
    wants_again = bool(select_names(new.wanted & (news.objects | news.find_overturned(old))))
    kept = extract_terms(" ".join(STAYS.findall(new.text)))
    stays = bool(select_names(kept & old.wanted - news.wanted))
    is_same_session = bool(change.evidence and change.evidence.thread_id == prompt.thread_id)
    is_against = is_same_session or bool(select_names(new.objects & news.wanted))
    is_restated = says_already(change.target.body, text) and new.is_at_odds(news)
    return (wants_again and is_against) or stays or is_restated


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
