"""Withdraws a suggested change that the person goes back on before they have decided it."""

from changes.deletion import delete_records
from changes.models import Change
from knowledge.suggestions.corrections import READ, is_correction
from knowledge.suggestions.likeness import says_already
from knowledge.suggestions.proposing import list_waiting_reversals
from knowledge.suggestions.qualifiers import RETRACTION
from knowledge.suggestions.stance import read_stance
from knowledge.suggestions.statements import Statement, normalise
from knowledge.suggestions.terms import select_names
from spaces.models import Record, Status
from spaces.transactions import without_erasure, write_transaction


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
    stays = bool(new.resumed & old.wanted - news.wanted)
    is_same_session = bool(change.evidence and change.evidence.thread_id == prompt.thread_id)
    is_against = is_same_session or bool(select_names(new.objects & news.wanted))
    is_restated = says_already(change.target.body, text) and new.is_at_odds(news)
    return (wants_again and is_against) or stays or is_restated
