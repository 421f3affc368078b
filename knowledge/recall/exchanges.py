"""Recalls a question and its answer together. An answer may repeat no word of what it is about."""

from dataclasses import replace

from changes.coverage import answers
from changes.recall import Recall
from knowledge.recall import tasks
from knowledge.recall.items import RecallItem
from spaces.models import Record
from spaces.search.hits import Hit
from spaces.search.scope import Scope

Kind = Record.Kind

QUESTIONS_FOLLOWED = 5
QUESTION_SHARE = 0.5
TASK_RANK = 1.5  # A match of words ranks 1 at best.


def join_with_questions(
    recall: Recall, scope: Scope, found: list[RecallItem], said: list[RecallItem]
) -> list[RecallItem]:
    """Add the answers to the best messages to those `found`, and weigh each answer together with its question."""
    if Kind.ANSWER not in recall.index.kinds:
        return found
    best = sorted((item for item in said if item.hit.held), key=lambda item: -item.rank)[:QUESTIONS_FOLLOWED]
    unfound = set(answers.find_final_answers(item.record.pk for item in best)) - {item.record.pk for item in found}
    found = [*found, *map(RecallItem, _load_openings(recall, scope, Kind.ANSWER, unfound))]
    questions = answers.find_questions([item.record.pk for item in found])
    matched = {item.record.pk: item for item in said}
    unmatched = set(questions.values()) - set(matched)
    openings = {hit.record.pk: hit for hit in _load_openings(recall, scope, Kind.MESSAGE, unmatched)}
    for item in found:
        key = questions.get(item.record.pk, 0)
        if question := matched.get(key):
            item.asked = question.hit
            item.hit = replace(item.hit, held=item.hit.held | question.hit.held)
            item.strength = recall.strength.measure(item.hit.held)
            item.rank = max(item.rank, question.rank) + QUESTION_SHARE * min(item.rank, question.rank)
        else:
            item.asked = openings.get(key)
    return found


def add_tasks(recall: Recall, scope: Scope, found: dict[str, list[RecallItem]], repository: str) -> None:
    """If the query asks about the work of some time, put first the messages that set its tasks, and their answers."""
    asked = _load_openings(
        recall, scope, Kind.MESSAGE, tasks.find_first_prompts(recall.space, recall.query, repository)
    )
    if not asked:
        return
    added = {Kind.MESSAGE: [RecallItem(hit, rank=TASK_RANK) for hit in asked]}
    if Kind.ANSWER in found:
        keys = set(answers.find_final_answers(hit.record.pk for hit in asked))
        answered = [RecallItem(hit, rank=TASK_RANK) for hit in _load_openings(recall, scope, Kind.ANSWER, keys)]
        added[Kind.ANSWER] = join_with_questions(recall, scope, answered, [])
    for kind, items in added.items():
        taken = {item.record.pk for item in items}
        found[kind] = [*items, *(item for item in found[kind] if item.record.pk not in taken)]


def _load_openings(recall: Recall, scope: Scope, kind: str, keys: set[int]) -> list[Hit]:
    """Return the first passages of those of some records that are current, and in a scope."""
    wanted = frozenset(keys if scope.records is None else keys & scope.records)
    return Recall(recall.space, "").find(kind, len(wanted), replace(scope, records=wanted)) if wanted else []
