"""An answer is raw material, so it is never withheld unasked. This finds the changes that must go with it."""

from collections.abc import Collection, Iterable
from datetime import datetime

from django.db.models import BigIntegerField

from changes.coverage.repeats import find_repeated_changes
from changes.state.loading import has_changes
from changes.state.states import (
    ChangeState,
    deduplicate_changes,
    find_covered_passages,
    resolve_superseded,
    select_changes_touching,
)
from spaces.db.sql import among, fetch
from spaces.models import Addition, Space, Status
from spaces.models.privacy import fetch_in_sight, in_sight_sql
from spaces.search.hits import Hit

_QUESTIONS = f"""
    SELECT id, (SELECT id FROM spaces_record WHERE thread_id = answer.thread_id AND kind = 'message'
                AND position < answer.position ORDER BY position DESC LIMIT 1)
    FROM spaces_record answer WHERE {among("id", "keys")}"""
_NEXT_MESSAGE = """
    SELECT position FROM spaces_record WHERE thread_id = message.thread_id AND kind = 'message'
    AND position > message.position ORDER BY position LIMIT 1"""
_FINAL_ANSWERS = f"""
    SELECT (SELECT id FROM spaces_record WHERE thread_id = message.thread_id AND kind = 'answer'
            AND position > message.position AND position < coalesce(({_NEXT_MESSAGE}), {BigIntegerField.MAX_BIGINT})
            ORDER BY position DESC LIMIT 1)
    FROM spaces_record message WHERE {among("id", "keys")} AND {in_sight_sql("message")} ORDER BY id"""


def find_questions(answer_ids: Collection[int]) -> dict[int, int]:
    """Return the key of the message that each answer follows."""
    rows = fetch(_QUESTIONS, keys=list(answer_ids)) if answer_ids else ()
    return {key: question for key, question in rows if question}


def find_final_answers(message_ids: Iterable[int]) -> list[int]:
    """Return the key of the last answer to each message. An agent's earlier ones only tell what it is about to do."""
    return [key for (key,) in fetch_in_sight(_FINAL_ANSWERS, keys=list(message_ids)) if key]


def find_answer_changes(space: Space, hits: list[Hit], as_of: datetime | None = None) -> list[list[ChangeState]]:
    """For each answer, the changes to the message that it answers, to what its turn was given, and that it repeats."""
    if not hits or not has_changes(space):
        return [[] for _hit in hits]
    questions = find_questions([hit.record.pk for hit in hits])
    additions = Addition.objects.filter(event__message__in=questions.values())
    given = list(additions.values_list("event__message", "version__record", "start", "end"))
    covered = find_covered_passages(space, {*questions.values(), *(row[1] for row in given)}, as_of)
    told = space.changes.filter(pk__in=[row[1] for row in given], status=Status.ACCEPTED).values_list("pk", flat=True)
    later = {pk: [last] for pk, last in resolve_superseded(space, list(told), as_of).items() if last.change.pk != pk}

    def against(hit: Hit) -> list[ChangeState]:
        question = questions.get(hit.record.pk, 0)
        found = select_changes_touching(covered, question)
        for prompt, pk, start, end in given:
            if prompt == question:
                found += later.get(pk) or select_changes_touching(covered, pk, (start, end))
        return deduplicate_changes([*found, *find_repeated_changes(space, hit.text, as_of)])

    return list(map(against, hits))
