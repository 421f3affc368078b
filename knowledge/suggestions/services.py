"""Proposes the user's own statements as memories, a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet

from knowledge import memories
from knowledge.memories import standing
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Suggestion
from knowledge.models.lesson import Lesson, Scope
from knowledge.suggestions import vetting
from knowledge.suggestions.candidates import Candidate, list_readable_messages, rank_candidates
from knowledge.suggestions.likeness import says_already
from knowledge.suggestions.statements import Statement
from spaces.accounts import roles
from spaces.lib import acting, limits
from spaces.models import Record, Role, Space, Status, Version
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote
from spaces.transactions import write_transaction, writes

LIMIT = 20
TITLE = 80


class Choice(NamedTuple):
    statement: Statement
    quote: Quote
    repository: str


def count_waiting(space: Space) -> int:
    """How many suggestions wait for review. No more are made while LIMIT do."""
    own = space.memories.filter(private_to=acting.person_id())
    return own.filter(status=Status.PENDING, author=Memory.Author.XINGXI).count()


def suggest(space: Space) -> list[Memory]:
    """Propose the best statements that have had no card yet, until LIMIT wait. The best comes first."""
    roles.require(space, Role.CONTRIBUTOR)
    return _suggest_from(space, list_readable_messages(space))


def suggest_from_prompt(prompt: Record) -> list[Memory]:
    """Propose the statements of a prompt that a hook has just stored, unless the owner has turned that off."""
    space = prompt.space
    is_wanted = space.suggests and roles.may(space, Role.CONTRIBUTOR)
    return _suggest_from(space, list_readable_messages(space).filter(record=prompt)) if is_wanted else []


@writes
def set_enabled(space: Space, enabled: bool, *, actor: Actor = OWNER) -> None:
    roles.check_by_hand(actor)
    roles.require(space, Role.OWNER)
    space.suggests = enabled
    space.save(update_fields=["suggests"])


def _suggest_from(space: Space, messages: QuerySet[Version]) -> list[Memory]:
    if not (chosen := list(islice(vet_candidates(space, rank_candidates(messages)), _count_free_places(space)))):
        return []
    with write_transaction(space):
        # The reading took no lock, so another run, a deletion or a switch may have come between.
        space.refresh_from_db(fields=["chat_recall"])
        chosen = [each for each in chosen if _is_open(space, each)][: _count_free_places(space)]
        # The inbox shows the newest first, so the best is saved last.
        made = [_propose(space, each) for each in reversed(chosen)]
    return [memory for memory in reversed(made) if memory]


def _count_free_places(space: Space) -> int:
    return max(LIMIT - count_waiting(space), 0)


def vet_candidates(space: Space, candidates: Iterable[Candidate]) -> Iterator[Choice]:
    taken: list[str] = []
    for rank, statement, repository in candidates:
        if vetting.was_suggested(space, statement, repository) or any(
            says_already(text, statement.text) for text in taken
        ):
            continue
        if not (version := Version.objects.select_related("record").filter(pk=rank.version_id).first()):
            continue  # Its conversation was deleted meanwhile.
        quote = Quote(version, statement.start, statement.end)
        if not (
            vetting.is_cited(quote)
            or vetting.is_retired(space, quote)
            or vetting.is_in_a_scene(version.record)
            or vetting.is_known(space, statement.text, repository)
        ):
            taken.append(statement.text)
            yield Choice(statement, quote, repository)


def _is_open(space: Space, choice: Choice) -> bool:
    is_readable = list_readable_messages(space).filter(pk=choice.quote.version.pk).exists()
    return is_readable and not vetting.is_cited(choice.quote)


def _propose(space: Space, choice: Choice) -> Memory | None:
    statement, quote, repository = choice
    title = limits.shorten(statement.claim.rstrip(".。!！"), TITLE)
    wording = Wording(title, statement.claim, statement.cue.kind, Lesson(scope=Scope(repository)).extras).checked()
    if vetting.was_suggested(space, statement, repository) or memories.find_same_memory(space, wording):
        return None
    memory = memories.propose(space, wording, [quote], Memory.Author.XINGXI)
    Suggestion.objects.create(space=space, key=statement.key, memory=memory)
    if statement.cue.stands:
        standing.suggest(memory)
    return memories.reload_memory(memory)
