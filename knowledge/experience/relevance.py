"""Decides which memories bear on a task at all. An empty result beats an irrelevant one."""

from datetime import datetime

from changes.recall import Recall
from knowledge.memories.scope import find_keys_for_files
from knowledge.models.lesson import Lesson
from spaces.lib.paths import may_match
from spaces.models import Record, Space
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.search.query.work_words import strip_work_words
from spaces.search.ranking.strength import StrengthScorer
from spaces.search.scope import Scope

CANDIDATES = 50
RARE = 0.2
CLOSE_IN_MEANING = 0.5
SHARE_OF_BEST = 0.3


def strip_task_words(task: str) -> str:
    return strip_work_words(task) or task


def select_relevant(recall: Recall, scope: Scope) -> list[tuple[Hit, float]]:
    """The memories that bear on a task, each with its text relevance, where the best is 1."""
    hits = recall.find(Record.Kind.MEMORY, CANDIDATES, scope)
    if not recall.query.text:
        return [(hit, 1.0) for hit in hits]
    hits = [hit for hit in hits if _bears_on_task(hit)]
    return [(hit, share) for hit in hits if (share := hit.score / hits[0].score) >= SHARE_OF_BEST]


def _bears_on_task(hit: Hit) -> bool:
    """Whether a hit bears on the task.

    It must hold half of it, mean much the same, or have two of its rare words, or one in its title or tags.
    """
    version = hit.record.current
    rare = [search_term for search_term, rarity in hit.matched.items() if rarity >= RARE]
    subject = analyse(f"{version.title}\n{Lesson.of(version.details or {}).keywords}")
    return (
        hit.coverage >= 0.5
        or hit.similarity >= CLOSE_IN_MEANING
        or len(rare) >= 2
        or any(search_term in subject for search_term in rare)
    )


def is_strong(hit: Hit, scorer: StrengthScorer) -> bool:
    """Whether more than one shared word speaks for a hit. With no task, there is nothing to doubt."""
    return scorer.measure(hit.held).words >= 2 or hit.similarity >= CLOSE_IN_MEANING or not scorer.units


def find_about_file(space: Space, path: str, as_of: datetime | None) -> set[int]:
    """The keys of the current memories that have a file in their scope."""
    if not path:
        return set()
    keys = frozenset(find_keys_for_files(space, [path], may_match))
    return {
        hit.record.pk
        for hit in Recall(space, "").find(Record.Kind.MEMORY, CANDIDATES, Scope(as_of=as_of, records=keys))
    }
