"""Ranks experiences for a task. Every lift is a share of relevance, so none can raise an irrelevant item."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from changes.recall import Recall
from knowledge.experience.relevance import find_about_file, is_strong, select_relevant, strip_task_words
from knowledge.memories import graph
from knowledge.memories.search_scope import KnowledgeScope
from knowledge.models import Memory, Relation, Usage
from knowledge.models.lesson import Fact, Scope
from spaces.lib import repositories
from spaces.lib.paths import may_match
from spaces.search.query import Query

SCOPE_WEIGHT = 0.4
RULE_WEIGHT = 0.15
FEEDBACK_WEIGHT = 0.35
GRAPH_WEIGHT = 0.25
GRAPH_SEEDS = 5
# The relevance that a lesson about the current file starts from, if no word matches.
FILE_RELEVANCE = 0.5
# The type of fact that the body counts as, in a memory that has none of its own.
BODY_FACT_TYPES = {"rule": "rule", "decision": "decision", "workflow": "action"}


@dataclass(frozen=True)
class Request:
    task: str
    scope: Scope = field(default_factory=Scope)
    kinds: tuple[str, ...] = ("rule", "workflow", "experience")
    fact_types: tuple[str, ...] = ()
    limit: int = 8
    graph_depth: int = 2
    relation_labels: tuple[str, ...] = tuple(Relation.Label.values)
    as_of: datetime | None = None
    current_file: str = ""

    @cached_property
    def repository(self) -> str:
        return repositories.identify(self.scope.repository)

    @cached_property
    def subject(self) -> Query:
        return Query(strip_task_words(self.task), is_literal=True)


@dataclass(frozen=True)
class Ranked:
    memory: Memory
    facts: list[Fact]
    breakdown: dict[str, float]
    is_strong: bool = True  # It bears on the task by more than one shared word.
    is_guess: bool = False  # It shares only one of the task's words, or none.
    is_elsewhere: bool = False  # It is another repository's.

    @property
    def score(self) -> float:
        return round(sum(self.breakdown.values()), 4)

    @property
    def reliability(self) -> str:
        merit = _score_feedback(self.memory)
        if merit <= -0.3 or self.memory.open_flag:
            return "low"
        is_close = self.is_strong and self.breakdown["textRelevance"] >= 0.5
        return "reliable" if merit >= 0 and is_close else "uncertain"


class Standing(Ranked):
    """A standing memory as an item. It is given whatever the task, so it has no score."""

    @property
    def reliability(self) -> str:
        return "low" if self.memory.open_flag else "reliable"


def rank(recall: Recall, request: Request) -> list[Ranked]:
    """Return the best lessons for a request. `recall` is of its subject."""
    space = recall.space
    hits = select_relevant(recall, KnowledgeScope(memory_kinds=request.kinds, as_of=request.as_of))
    text = {hit.record.pk: share for hit, share in hits}
    scorer = recall.strength
    strong = {hit.record.pk for hit, _share in hits if is_strong(hit, scorer)}
    whole = {hit.record.pk for hit, _share in hits if scorer.measure(hit.held).share > 0.99}
    proximity = _score_graph_proximity(dict(list(text.items())[:GRAPH_SEEDS]), request)
    of_file = find_about_file(space, request.current_file, request.as_of)
    ranked = []
    for memory in Memory.objects.of(space).select_related("usage", "flag").filter(pk__in={*text, *proximity, *of_file}):
        is_elsewhere = repositories.is_other(memory.repository, request.repository)
        is_of_file = memory.pk in of_file and not is_elsewhere
        parts = _break_down_score(memory, text.get(memory.pk, 0), proximity.get(memory.pk, 0), is_of_file, request)
        if (
            any(parts.values())
            and memory.kind in request.kinds
            and (facts := _select_facts(memory, request.fact_types))
        ):
            is_guess = is_elsewhere or memory.pk not in strong | whole
            ranked.append(Ranked(memory, facts, parts, memory.pk in strong and not is_guess, is_guess, is_elsewhere))
    return sorted(ranked, key=lambda item: (item.score, item.memory.updated_at), reverse=True)[: request.limit]


def as_standing(memory: Memory) -> Ranked:
    return Standing(
        memory, _select_facts(memory, ()), dict.fromkeys(_break_down_score(memory, 0, 0, False, Request("")), 0.0)
    )


def _select_facts(memory: Memory, types: tuple[str, ...]) -> list[Fact]:
    facts = memory.lesson.facts or [Fact(BODY_FACT_TYPES.get(memory.kind, "observation"), memory.body)]
    return [fact for fact in facts if not types or fact.type in types]


def _score_feedback(memory: Memory) -> float:
    return getattr(memory, "usage", Usage()).merit


def _break_down_score(
    memory: Memory, text: float, proximity: float, is_of_file: bool, request: Request
) -> dict[str, float]:
    base = text or max(GRAPH_WEIGHT * proximity, FILE_RELEVANCE * is_of_file)
    parts = {
        "textRelevance": text,
        "scopeMatch": base * SCOPE_WEIGHT * _score_scope(memory, request),
        "ruleBoost": base * RULE_WEIGHT * (memory.kind == Memory.Kind.RULE),
        "feedback": base * FEEDBACK_WEIGHT * _score_feedback(memory),
        "graphProximity": GRAPH_WEIGHT * proximity * (1 - text),
    }
    return {name: round(value, 4) for name, value in parts.items()}


def _score_scope(memory: Memory, request: Request) -> float:
    """How well a lesson's scope fits a task's, from -1 for another repository to 1.

    What is unsaid counts for nothing.
    """

    def agreement(first: str, second: str) -> int:
        return 0 if not (first and second) else 1 if first.casefold() == second.casefold() else -1

    own = memory.lesson.scope
    asked = request.scope
    repository = memory.repository
    if repositories.is_other(repository, request.repository):
        return -1
    same_file = any(may_match(mine, theirs) for mine in own.files for theirs in asked.files)
    folders = [{path.rpartition("/")[0] for path in scope.files} - {""} for scope in (own, asked)]
    return (
        0.2 * bool(repository and request.repository)
        + 0.15 * agreement(own.project, asked.project)
        + 0.25 * max(agreement(own.module, asked.module), 0)
        + (0.4 if same_file else 0.15 * bool(folders[0] & folders[1]))
    )


def _score_graph_proximity(seeds: dict[int, float], request: Request) -> dict[int, float]:
    """How near each related memory is to the best matches.

    A seed passes its relevance to its neighbours, and each further step halves it.
    """
    proximity: dict[int, float] = {}
    for near, far, relation in graph.walk(seeds, request.graph_depth, request.relation_labels, request.as_of):
        strength = (seeds.get(near) or proximity[near] / 2) * relation.confidence
        proximity[far] = max(proximity.get(far, 0), strength)
    return proximity
