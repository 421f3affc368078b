"""An answer is raw material, so it is never withheld unasked. This finds the changes that must go with it."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from django.db.models import BigIntegerField, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce

from changes.coverage.repeats import repeated_by
from changes.state.states import (
    ChangeState,
    changes_touching,
    covered_passages,
    distinct_changes,
    has_changes,
    resolve_superseded,
)
from spaces.db.prepared import Prepared, list_parameter
from spaces.models import Addition, Record, Space, Status
from spaces.search.hits import Hit

LAST_KEY = Value(BigIntegerField.MAX_BIGINT, BigIntegerField())


def prompts() -> QuerySet[Record]:
    """The user's messages in the conversation of the outer query's record."""
    return Record.objects.filter(thread=OuterRef("thread"), kind=Record.Kind.MESSAGE)


def with_question() -> QuerySet[Record, Any]:
    before = Subquery(prompts().filter(pk__lt=OuterRef("pk")).order_by("-pk").values("pk")[:1])
    return Record.objects.filter(pk__in=list_parameter("keys")).values_list("pk", before)


def final_answers() -> QuerySet[Record, Any]:
    following = Subquery(prompts().filter(pk__gt=OuterRef("pk")).order_by("pk").values("pk")[:1])
    answers = Record.objects.filter(
        thread=OuterRef("thread"), kind=Record.Kind.ANSWER, pk__gt=OuterRef("pk"), pk__lt=OuterRef("stop")
    )
    messages = Record.objects.filter(pk__in=list_parameter("keys")).alias(stop=Coalesce(following, LAST_KEY))
    return messages.values_list(Subquery(answers.order_by("-pk").values("pk")[:1]), flat=True)


WITH_QUESTION, FINAL_ANSWERS = Prepared(with_question), Prepared(final_answers)


def find_questions(answer_ids: Collection[int]) -> dict[int, int]:
    """The key of the message that each answer follows."""
    return {pk: question for pk, question in WITH_QUESTION(keys=list(answer_ids)) if question}


def find_final_answers(message_ids: Iterable[int]) -> list[int]:
    """The key of the last answer to each message. An agent's earlier ones only tell what it is about to do."""
    return list(filter(None, FINAL_ANSWERS(keys=list(message_ids))))


def find_answer_changes(space: Space, hits: list[Hit], as_of: datetime | None = None) -> list[list[ChangeState]]:
    """For each answer, the changes to the message that it answers, to what its turn was given, and that it repeats."""
    if not hits or not has_changes(space):
        return [[] for _hit in hits]
    questions = find_questions([hit.record.pk for hit in hits])
    additions = Addition.objects.filter(event__message__in=questions.values())
    given = list(additions.values_list("event__message", "version__record", "start", "end"))
    covered = covered_passages(space, {*questions.values(), *(row[1] for row in given)}, as_of)
    told = space.changes.filter(pk__in=[row[1] for row in given], status=Status.ACCEPTED).values_list("pk", flat=True)
    later = {pk: [last] for pk, last in resolve_superseded(space, list(told), as_of).items() if last.change.pk != pk}

    def against(hit: Hit) -> list[ChangeState]:
        question = questions.get(hit.record.pk, 0)
        found = changes_touching(covered, question)
        for prompt, pk, start, end in given:
            if prompt == question:
                found += later.get(pk) or changes_touching(covered, pk, (start, end))
        return distinct_changes([*found, *repeated_by(space, hit.text, as_of)])

    return list(map(against, hits))
