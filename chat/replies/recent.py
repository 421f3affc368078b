"""Finds what no longer stands in a conversation's recent turns."""

from collections import defaultdict
from dataclasses import dataclass, field

from changes.coverage.repeats import find_repeated_changes
from changes.state.loading import has_changes
from changes.state.states import ChangeState, find_covered_passages
from chat.models import Message, Role
from chat.replies import references
from spaces.lib.spans import Span, merge_spans
from spaces.models import Space

ANSWERS_COMPARED = 4
# Stands for an answer that is out of date, though it is not known where.
SOMEWHERE: Span = (0, 0)


@dataclass
class Retired:
    """The retired spans of some turns, by message key, and the changes that retired them, the latest turn's first."""

    spans: dict[int, list[Span]] = field(default_factory=dict)
    changes: list[ChangeState] = field(default_factory=list)


def find_retired(space: Space, recent: list[Message]) -> Retired:
    retired = Retired()
    if not has_changes(space):
        return retired
    covered = find_covered_passages(space, [each.pk for each in recent])
    outdated = _find_outdated_answers(space, recent)
    for message in reversed(recent):
        covers = covered.get(message.pk, [])
        doubts = outdated.get(message.pk, [])
        spans = merge_spans((row.start, row.end or len(message.body)) for row, _change in covers)
        retired.spans[message.pk] = spans or [SOMEWHERE] * bool(doubts)
        retired.changes += [*(change for _row, change in covers), *doubts]
    return retired


def _find_outdated_answers(space: Space, recent: list[Message]) -> dict[int, list[ChangeState]]:
    """The changes to what each answer was given, or that it repeats the old side of. It did not know of them."""
    answers = [message for message in recent if message.role == Role.ASSISTANT]
    given = list(references.with_records().filter(reply__answer__in=answers).select_related("reply"))
    known = {(reference.reply.answer_id, reference.version.record_id) for reference in given}
    since = references.find_later_changes(space, given)
    outdated: dict[int, list[ChangeState]] = defaultdict(list)
    for reference in given:
        answer_id = reference.reply.answer_id or 0
        outdated[answer_id] += [each for each in since[reference.pk] if (answer_id, each.change.pk) not in known]
    for answer in answers[-ANSWERS_COMPARED:]:
        outdated[answer.pk] += find_repeated_changes(space, answer.body)
    return outdated
