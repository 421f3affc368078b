"""Finds what a space already holds on a statement's subject: memories, changes, and times that it was said before."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse

from changes.recall import Recall
from knowledge.memories.scope import list_same_repositories
from knowledge.models import Memory
from knowledge.suggestions import vetting
from knowledge.suggestions.likeness import says_already
from knowledge.suggestions.neighbours import MEMORIES, Neighbour, Neighbours
from knowledge.suggestions.stance import Stance, read_stance
from knowledge.suggestions.statements import Statement, find_statements, says_everywhere
from spaces.lib import limits
from spaces.lib.sentences import split_sentences
from spaces.models import Record, Space, Status
from spaces.quotes import Quote
from spaces.search.query import Query
from spaces.search.scope import Scope

MESSAGES = 20


@dataclass
class Precedents:
    space: Space
    statement: Statement
    quote: Quote
    repository: str  # in which it holds, or "" for anywhere

    @cached_property
    def stance(self) -> Stance:
        return read_stance(self.statement.text)

    @cached_property
    def near(self) -> Neighbours:
        return Neighbours(self.space, self.statement.text, self.repository)

    def narrow(self, part: Statement) -> "Precedents":
        return replace(self, statement=part, quote=Quote(self.quote.version, part.start, part.end))

    def find_same(self) -> Memory | None:
        """Return the memory that says it already. Only its own words keep a rejected one from coming again."""
        for memory in filterfalse(self._was_too_wide, self.near.memories):
            if says_already(f"{memory.title}\n{memory.body}", self.statement.text):
                return memory.survivor
            if self.statement.is_local and memory.status != Status.ARCHIVED and self._is_made_by(memory):
                return memory
        nearest = self.near.nearest
        return nearest.record.memory if nearest and self.stance.recalls(nearest.stance) else None

    def is_said_in(self, text: str) -> bool:
        """Whether a change or a rules file says it already. Only sentences that share a word with it are read."""
        sentences = (text[start:end] for start, end in split_sentences(text))
        words = [each for each in self.stance.terms if len(each) > 1]
        near = [each for each in sentences if any(word in each.lower() for word in words)]
        return any(
            says_already(each, self.statement.text) or self.stance.is_said_by(read_stance(each)) for each in near
        )

    def list_reversed(self) -> list[Record]:
        """Return the confirmed memory that it reverses, and then any beside that one which need what it gives up."""
        first = next(filter(self._reverses, self.near.confirmed), None)
        if not first or self._is_narrower_than(first):
            return []
        return [first.record, *(each.record for each in self.near.confirmed if self._falls_with(first, each))]

    def may_replace(self) -> bool:
        """Whether it is news on the subject of a confirmed memory, which only the person can say that it ends."""
        return bool(self.near.nearest) and self.stance.tells_of_change

    def list_repeats(self) -> list[Quote]:
        """Return the same correction as it was made in other sessions here, once for each."""
        thread = self.quote.version.record.thread
        if not (thread and thread.repository and self.statement.is_local):
            return []
        here = list_same_repositories(self.space, thread.repository)
        scope = Scope(repositories=here, except_threads=frozenset([thread.pk]), except_scripted=True)
        recall = self.near.recall
        records = [hit.record for hit in recall.find(Record.Kind.MESSAGE, MESSAGES, scope)]
        quotes = {record.thread_id: quote for record in records for quote in self._find_repeats_in(record)}
        return list(quotes.values())[: limits.QUOTES_PER_MEMORY - 1]

    def _reverses(self, memory: Neighbour) -> bool:
        is_superseded = memory == self.near.nearest and memory.is_sure and self.stance.supersedes(memory.stance)
        return is_superseded or self.stance.reverses(memory.stance) or self._returns_to(memory)

    def _is_narrower_than(self, memory: Neighbour) -> bool:
        """What is said of one case, or of one repository, leaves a general rule alone."""
        if self.stance.is_exception_to(memory.stance):
            return True
        is_meant_for_all = bool(self.repository) and says_everywhere(memory.text)
        return not memory.record.memory.repository and (self.statement.says_here or is_meant_for_all)

    def _falls_with(self, first: Neighbour, other: Neighbour) -> bool:
        """What is given up for one purpose may stay for another, so both memories must have that purpose."""
        is_beside = other != first and other.record.memory.repository == first.record.memory.repository
        has_purpose = self.stance.wanted & first.stance.wanted <= other.stance.wanted
        return is_beside and has_purpose and self.stance.is_news and self.stance.gives_up(other.stance)

    def _was_too_wide(self, memory: Memory) -> bool:
        """Whether it was rejected for all repositories, which says nothing against it in one."""
        return memory.survivor.status == Status.ARCHIVED and bool(self.repository) and not memory.repository

    def _returns_to(self, memory: Neighbour) -> bool:
        """Whether it says again what a memory said before its change, or goes back to what that gave up."""
        if (original := memory.record.current.body) == memory.text:
            return False
        before = read_stance(original)
        is_resumed = self.stance.resumed & (before.wanted | memory.stance.objects) - memory.stance.wanted
        if is_resumed and (not self.stance.purpose or self.stance.purpose & before.terms):
            return True
        return says_already(original, self.statement.text) and self.stance.is_at_odds(memory.stance)

    def _is_made_by(self, memory: Memory) -> bool:
        if memory.status == Status.ACCEPTED:
            return self.is_said_in(memory.body)
        said = memory.record.citations.filter(version__record__kind=Record.Kind.MESSAGE).values_list("quote", flat=True)
        return any(self.stance.repeats(read_stance(each)) for each in said)

    def _find_repeats_in(self, message: Record) -> Iterator[Quote]:
        for each in find_statements(message.current.body, at_work=True):
            quote = Quote(message.current, each.start, each.end)
            is_same = each.key == self.statement.key or self.stance.repeats(read_stance(each.text))
            if is_same and not (vetting.is_cited(quote) or vetting.is_retired(self.space, quote, self.repository)):
                yield quote


def is_confirmed(space: Space, text: str, repository: str) -> bool:
    """Whether a confirmed memory that holds in a repository says what a text says."""
    recall = Recall(space, Query(text[: limits.QUERY], by_meaning=False, is_literal=True))
    hits = recall.find(Record.Kind.MEMORY, MEMORIES)
    return any(
        says_already(hit.text, text) and not vetting.holds_elsewhere(hit.record.memory, repository) for hit in hits
    )
