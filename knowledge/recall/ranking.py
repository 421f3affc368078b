"""The recall across kinds: memories, past words, answers, summary items and sources, ranked together.

Each kind is searched by itself and keeps its order. How much of the query its best hit holds places it among the rest.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Prefetch, Q, prefetch_related_objects

from changes.coverage import answers
from changes.coverage.beside import changes_beside
from changes.recall import CHANGES, current_hits, recall_changes
from changes.state.states import ChangeState
from knowledge.memories.scope import binds_only_elsewhere, changes_in_scope
from knowledge.models import Memory
from knowledge.recall import tasks
from knowledge.recall.items import KIND_NAMES, RecallItem
from spaces import visibility
from spaces.db.prepared import Prepared, list_parameter
from spaces.lib import repositories
from spaces.lib.sentences import outside
from spaces.lib.spans import Span
from spaces.models import Citation, Record, Space
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.search.query import ASKS, Query
from spaces.search.query.terms import required_terms
from spaces.search.ranking.scoring import WHOLE
from spaces.search.ranking.selection import alternate
from spaces.search.ranking.strength import TELLING_WORD, StrengthScorer

Kind = Record.Kind

PER_KIND = 20
# What the owner confirmed or said counts for more than raw material, which is also longer and so matches more easily.
KIND_WEIGHTS = {Kind.MEMORY: 1.4, Kind.MESSAGE: 1.0, Kind.SUMMARY_ITEM: 1.0, Kind.SOURCE: 0.9, Kind.ANSWER: 0.7}
# An answer is about whatever its question was about, though it may repeat no word of it.
QUESTIONS_FOLLOWED, QUESTION_SHARE = 5, 0.5
ELSEWHERE = 0.6
TASK_RANK = 1.5  # A match of words ranks 1 at best.
# A match is weak unless it has one of these: this share of the query, two words of this weight, or this likeness.
ENOUGH_SHARE, ENOUGH_WEIGHT, ENOUGH_SIMILARITY = 0.35, 0.9, 0.45
SHARE_OF_BEST = 0.35
ANSWER_AMONG_TALK = 0.99  # of the best rank: the talk may be what the question is about

CITED = Prepared(
    lambda: Citation.objects.filter(owner__in=list_parameter("owners")).values_list(
        "owner", "version__record", "start", "end"
    )
)


@dataclass(frozen=True)
class Found:
    items: list[RecallItem]
    changes: list[ChangeState]  # those that match the query itself; an item has its own


def recall(
    space: Space,
    query: Query | str,
    limit: int,
    *,
    kinds: Collection[str] = (),
    repository: str = "",
    as_of: datetime | None = None,
    among: Q | None = None,
    with_weak: bool = False,
    once: bool = False,
) -> Found:
    """The best items first, with another repository's last.

    `among` is a further condition on passages. With `once`, a source gives only its best one.
    """
    ranking = Ranking(space, Query.of(query), repository, as_of, among or Q(), once=once)
    items = ranking.ranked(kinds or KIND_NAMES, max(limit, PER_KIND))
    items = [item for item in items if with_weak or not item.is_weak][:limit]
    add_changes(space, items, as_of)
    return Found(items, changes_in_scope(recall_changes(space, ranking.query, CHANGES, as_of), repository))


def add_changes(space: Space, items: list[RecallItem], as_of: datetime | None) -> None:
    for kind in {item.record.kind for item in items}:
        own = [item for item in items if item.record.kind == kind]
        hits = [item.hit for item in own]
        if kind == Kind.ANSWER:
            found = dict(enumerate(answers.find_answer_changes(space, hits, as_of)))
        else:
            found = changes_beside(space, hits, as_of)
        for position, changes in found.items():
            own[position].changes = changes


def best_answer(items: list[RecallItem]) -> RecallItem | None:
    """The item that holds most of a question among small talk. The talk may match far more."""
    answering = [item for item in items if item.strength.asked >= ENOUGH_SHARE and not item.is_elsewhere]
    return max(answering, key=lambda item: (item.strength.asked, item.rank), default=None)


class Ranking:
    def __init__(
        self, space: Space, query: Query, repository: str, as_of: datetime | None, among: Q, *, once: bool
    ) -> None:
        self.space, self.query, self.repository, self.as_of, self.among = space, query, repository, as_of, among
        self.once, self.scorer = once, StrengthScorer(space, query)
        named = space.threads.values_list("repository", flat=True).distinct() if repository else []
        self.other_repositories = sorted(name for name in named if repositories.is_other(name, repository))

    def ranked(self, kinds: Collection[str], size: int) -> list[RecallItem]:
        searched = {*kinds, *([Kind.MESSAGE] if Kind.ANSWER in kinds else [])}
        found = {kind: self.search_kind(kind, size) for kind in KIND_NAMES if kind in searched}
        if Kind.ANSWER in kinds:
            found[Kind.ANSWER] = self.with_questions(found[Kind.ANSWER], found[Kind.MESSAGE])
        if Kind.MESSAGE in found and (prompts := tasks.first_prompts(self.space, self.query, self.repository)):
            self.add_tasks(found, prompts)
        if Kind.MEMORY in kinds:
            found[Kind.MEMORY] = self.in_scope(found[Kind.MEMORY])
        items = [item for kind, own in found.items() if kind in kinds for item in own]
        for item in items:
            item.is_elsewhere = repositories.is_other(item.repository, self.repository)
            item.rank *= KIND_WEIGHTS[Kind(item.record.kind)] * (ELSEWHERE if item.is_elsewhere else 1)
            item.is_weak = not self.is_enough(item.hit) or (Kind.ANSWER in kinds and self.is_echo(item.hit))
        items = list(self.without_cited(items))
        best = max((item.rank for item in items if not (item.is_weak or item.is_elsewhere)), default=0)
        for item in items:
            item.is_weak |= item.rank < SHARE_OF_BEST * best and not item.hit.is_latest
        if answer := best_answer(items):
            answer.is_weak, answer.rank = False, max(answer.rank, ANSWER_AMONG_TALK * best)
        leads = {item.hit.passage_id for item in items if not (item.is_weak or self.query.is_literal)}
        for item in items:  # The second step of a question may share no word with it.
            item.is_weak &= not (item.hit.follows and item.hit.follows in leads)
        has_exact = any(item.hit.coverage > WHOLE for item in items)
        items.sort(key=lambda item: (item.is_weak, has_exact and item.hit.is_guess, item.is_elsewhere, -item.rank))
        return self._lift_time_as_words(items) if self.query.time_term else items

    def _lift_time_as_words(self, items: list[RecallItem]) -> list[RecallItem]:
        """Give every other place to what has the words of the query's time, which all that was said then outranks."""
        worded, others = [], []
        for item in items:
            if self.query.time_term in analyse(item.hit.text) and not self.is_echo(item.hit):
                worded.append(replace(item, is_weak=False))
            else:
                others.append(item)
        strong = [item for item in others if not item.is_weak]
        return [*alternate(strong, worded), *others[len(strong) :]]

    def search_kind(self, kind: str, size: int) -> list[RecallItem]:
        """Other repositories' conversations are searched apart, so that they cannot crowd out this one's."""
        elsewhere = Q(record__thread__repository__in=self.other_repositories)
        is_split = self.other_repositories and kind in visibility.CHAT_KINDS
        hits = [
            hit
            for part in ([~elsewhere, elsewhere] if is_split else [Q()])
            for hit in current_hits(self.space, kind, self.query, size, self.as_of, self.among & part, once=self.once)
        ]
        items = [RecallItem(hit, self.scorer.measure(hit.held)) for hit in hits]
        top = max((hit.score for hit in hits), default=0)
        scale = max((max(item.strength.share, item.hit.likeness_of_meaning) for item in items), default=0)
        for item in items:
            is_listed = not top or (self.query.names_only_time and not item.hit.score)  # by its date
            item.rank = 1 if is_listed else max(scale, 0.01) * item.hit.score / top
        return items

    def with_questions(self, found: list[RecallItem], said: list[RecallItem]) -> list[RecallItem]:
        """Add the answers to the best messages, and weigh each answer together with its question."""
        best = sorted((item for item in said if item.hit.held), key=lambda item: -item.rank)[:QUESTIONS_FOLLOWED]
        unfound = set(answers.find_final_answers(item.record.pk for item in best)) - {item.record.pk for item in found}
        found = [*found, *map(RecallItem, self.openings(Kind.ANSWER, unfound))]
        questions = answers.find_questions([item.record.pk for item in found])
        matched = {item.record.pk: item for item in said}
        openings = {hit.record.pk: hit for hit in self.openings(Kind.MESSAGE, set(questions.values()) - set(matched))}
        for item in found:
            key = questions.get(item.record.pk, 0)
            if question := matched.get(key):
                item.asked = question.hit
                item.hit = replace(item.hit, held=item.hit.held | question.hit.held)
                item.strength = self.scorer.measure(item.hit.held)
                item.rank = max(item.rank, question.rank) + QUESTION_SHARE * min(item.rank, question.rank)
            elif key in openings:
                item.asked = openings[key]
        return found

    def add_tasks(self, found: dict[str, list[RecallItem]], prompts: set[int]) -> None:
        """Put first the messages that set tasks, and their answers."""
        asked = self.openings(Kind.MESSAGE, prompts)
        added = {Kind.MESSAGE: [RecallItem(hit, rank=TASK_RANK) for hit in asked]}
        if Kind.ANSWER in found:
            answered = self.openings(Kind.ANSWER, set(answers.find_final_answers(hit.record.pk for hit in asked)))
            added[Kind.ANSWER] = self.with_questions([RecallItem(hit, rank=TASK_RANK) for hit in answered], [])
        for kind, items in added.items():
            keys = {item.record.pk for item in items}
            found[kind] = [*items, *(item for item in found[kind] if item.record.pk not in keys)]

    def is_echo(self, hit: Hit) -> bool:
        """Whether a message only asks the query, as does the prompt that a hook has just stored."""
        is_question = hit.record.kind == Kind.MESSAGE and self.query.is_sentence and ASKS.search(hit.text)
        return bool(is_question) and required_terms(hit.text) <= required_terms(self.query.text)

    def openings(self, kind: str, keys: set[int]) -> list[Hit]:
        among = self.among & Q(record__in=sorted(keys))
        return current_hits(self.space, kind, "", len(keys), self.as_of, among) if keys else []

    def in_scope(self, items: list[RecallItem]) -> list[RecallItem]:
        """Leave out the memories that bind only another repository."""
        memories = Memory.objects.select_related("flag")
        prefetch_related_objects([item.record for item in items], Prefetch("memory", memories))
        return [item for item in items if not binds_only_elsewhere(item.record, self.repository)]

    def is_enough(self, hit: Hit) -> bool:
        strength = self.scorer.measure(hit.held)
        title = hit.record.current.title if hit.record.kind in (Kind.MEMORY, Kind.SOURCE) else ""
        return (
            strength.share >= ENOUGH_SHARE
            or (strength.words >= 2 and strength.weight >= ENOUGH_WEIGHT)
            or hit.similarity >= ENOUGH_SIMILARITY
            or hit.is_latest
            or not (hit.score or hit.held)
            or (bool(title) and self.is_telling_title(title))
        )

    def is_telling_title(self, title: str) -> bool:
        return self.scorer.measure(self.scorer.held_by(title)).weight >= max(TELLING_WORD, self.scorer.total_weight / 4)

    def without_cited(self, items: list[RecallItem]) -> Iterator[RecallItem]:
        """Let a memory stand for the passage that it cites. The rest of that passage stays only if it adds a word."""
        memories = {item.record.pk: item for item in items if item.record.kind == Kind.MEMORY and not item.is_weak}
        cited = CITED(owners=list(memories)) if memories else []
        for item in items:
            hit = item.hit
            own = [row for row in cited if row[1] == hit.record.pk and row[2] < hit.end and hit.start < row[3]]
            for owner, *_place in own:
                memories[owner].rank = max(memories[owner].rank, item.rank * 1.01)
            if not own:
                yield item
            elif rest := self.cut_uncited(hit, [row[2:] for row in own], [memories[row[0]].hit for row in own]):
                yield replace(item, hit=rest, strength=self.scorer.measure(rest.held), is_weak=not self.is_enough(rest))

    def cut_uncited(self, hit: Hit, cited: list[Span], memories: list[Hit]) -> Hit | None:
        parts = outside(hit.text, [(max(start - hit.start, 0), end - hit.start) for start, end in cited])
        known = frozenset().union(*(memory.held for memory in memories))
        windows = [hit.within(start, end, analyse(hit.text[start:end])) for start, end in parts]
        return max((each for each in windows if each.held - known), key=lambda each: len(each.held), default=None)
