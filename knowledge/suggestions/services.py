"""Proposes the user's own statements: as memories, as changes, or as one more time that a proposal was said."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice

from changes.coverage.covers import RecordSpan, get_target
from changes.state.remainder import list_parts
from knowledge.models import Memory
from knowledge.suggestions import proposing, vetting
from knowledge.suggestions.bystanders import split_off_rules
from knowledge.suggestions.candidates import Candidate, list_readable_messages, rank_candidates
from knowledge.suggestions.parts import find_replaced
from knowledge.suggestions.precedents import Precedents
from knowledge.suggestions.proposing import Choice, Reversal
from knowledge.suggestions.retraction import withdraw_outrun, withdraw_taken_back
from knowledge.suggestions.stance import read_stance
from knowledge.suggestions.statements import find_named_repository
from spaces.accounts import roles
from spaces.lib import acting
from spaces.models import Record, Role, Space, Status, Version
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote
from spaces.transactions import write_transaction, writes

LIMIT = 20
FROM_A_PROMPT = 5
HINTS = 1_000  # Of history, the latest. Each costs a search.


@dataclass
class Noticed:
    """What became of a prompt's statements."""

    proposed: list[Record] = field(default_factory=list)  # new, or said again
    known: list[Memory] = field(default_factory=list)  # confirmed, and said again
    is_settled: bool = False  # One of them stands alone, and has been proposed or is known.


def count_waiting(space: Space) -> int:
    """How many suggestions wait for review. No more are made from history while LIMIT do."""
    own = space.memories.filter(private_to=acting.person_id())
    return own.filter(status=Status.PENDING, author=Memory.Author.XINGXI).count()


def suggest(space: Space) -> list[Memory]:
    """Propose the best statements that have had no card yet, until LIMIT wait, and each reversal among them."""
    roles.require(space, Role.CONTRIBUTOR)
    made: list[Memory] = []
    for choice in vet_candidates(space, _limit_hints(rank_candidates(list_readable_messages(space)))):
        if choice.is_new and count_waiting(space) >= LIMIT:
            break
        saved = _save(space, choice)
        made += [record.memory for record in saved if choice.is_new]
    proposing.list_in_order(made)
    return made


def suggest_from_prompt(prompt: Record, rules: str = "") -> Noticed:
    """Notice what lasts in a prompt that a hook has just stored. `rules` is what its repository's rules files say."""
    space = prompt.space
    noticed = Noticed()
    if space.suggests and roles.may(space, Role.CONTRIBUTOR):
        candidates = list(rank_candidates(list_readable_messages(space).filter(record=prompt)))
        spent = withdraw_taken_back(prompt, [each.statement for each in candidates if not each.statement.is_hint])
        candidates = [each for each in candidates if each.statement not in spent]
        noticed.is_settled = bool(spent)
        for choice in islice(vet_candidates(space, candidates, rules), FROM_A_PROMPT):
            noticed.proposed += _save(space, choice)
            noticed.known += [choice.same] if choice.same and choice.same.status == Status.ACCEPTED else []
            noticed.is_settled |= not choice.statement.needs_context
        withdraw_outrun(prompt)
    return noticed


@writes
def set_enabled(space: Space, enabled: bool, *, actor: Actor = OWNER) -> None:
    roles.check_by_hand(actor)
    roles.require(space, Role.OWNER)
    space.suggests = enabled
    space.save(update_fields=["suggests"])


def vet_candidates(space: Space, candidates: Iterable[Candidate], rules: str = "") -> Iterator[Choice]:
    """Yield what to do with each statement that counts. It reads with no lock held."""
    for rank, statement, repository in candidates:
        if not (version := Version.objects.select_related("record__thread").filter(pk=rank.version_id).first()):
            continue  # Its conversation was deleted meanwhile.
        holds_in = repository and (find_named_repository(space, statement.text) or repository)
        precedents = Precedents(space, statement, Quote(version, statement.start, statement.end), holds_in)
        if (choice := _choose(precedents, rules)) and not vetting.is_in_a_scene(version.record):
            yield from _choose_apart(precedents, choice, rules) or [choice]


def _choose_apart(precedents: Precedents, whole: Choice, rules: str) -> list[Choice]:
    """Return a choice for each rule that is said with what may become a change, and last for that, which leads."""
    rival = precedents.near.rival if whole.is_new else None
    old = [rival.text] if rival else [each.target.text for each in whole.reverses]
    reversed_records = [each.target.record for each in whole.reverses]
    old += [each.text for each in precedents.near.confirmed if each.record in reversed_records]  # as changed since
    apart = split_off_rules(precedents.statement, ". ".join(old)) if old else []
    choices = [_choose(precedents.narrow(each), rules) for each in apart]
    is_news_kept = choices and choices[0] and (choices[0].reverses or not whole.reverses)
    return [each for each in reversed(choices) if each] if is_news_kept else []


def _limit_hints(ranked: Iterator[Candidate]) -> Iterator[Candidate]:
    for is_hint, candidates in groupby(ranked, key=lambda each: each.statement.is_hint):
        yield from islice(candidates, HINTS if is_hint else None)
        if is_hint:
            return


def _choose(precedents: Precedents, rules: str) -> Choice | None:
    space = precedents.space
    statement = precedents.statement
    if vetting.is_cited(precedents.quote):
        return None
    choice = Choice(statement, precedents.quote, precedents.repository)
    if reversals := _list_reversals(precedents):
        reverses = tuple(each for each in reversals if proposing.may_reverse(choice, each.target))
        return choice._replace(reverses=reverses) if reverses else None
    if vetting.is_retired(space, choice.quote, choice.repository):
        return None
    if same := precedents.find_same():
        return choice._replace(same=same)
    if any(map(precedents.is_said_in, [rules, *(each.body for each in precedents.near.changes)])):
        return choice._replace(is_known=True)
    if vetting.was_suggested(space, statement, choice.repository):
        return None
    repeats = precedents.list_repeats()
    is_worth_a_card = repeats or not statement.is_hint or precedents.may_replace()
    return choice._replace(repeats=tuple(repeats)) if is_worth_a_card else None


def _list_reversals(precedents: Precedents) -> list[Reversal]:
    """To give up the successor in a change that waits is to give its memory another."""
    parts = {target: find_replaced(precedents.statement.claim, target) for target in precedents.list_reversed()}
    found = {target: Reversal(RecordSpan.of(target, part.span), part.further) for target, part in parts.items()}
    stance = precedents.stance
    for waiting in proposing.list_waiting_reversals(precedents.quote.version.record) if stance.is_news else ():
        if stance.gives_up(read_stance(waiting.record.current.body)):
            further = ((start, end) for start, end in list_parts(waiting) if end and start != waiting.start)
            found[waiting.target.record] = Reversal(get_target(waiting), tuple(further))
    return list(found.values())


def _save(space: Space, choice: Choice) -> list[Record]:
    if not choice.needs_saving:
        return []
    with write_transaction(space):
        # The reading took no lock, so another run, a deletion or a switch may have come between.
        space.refresh_from_db(fields=["chat_recall"])
        readable = list_readable_messages(space)
        if not readable.filter(pk=choice.quote.version.pk).exists() or vetting.is_cited(choice.quote):
            return []
        repeats = tuple(each for each in choice.repeats if readable.filter(pk=each.version.pk).exists())
        return proposing.save(space, choice._replace(repeats=repeats))
