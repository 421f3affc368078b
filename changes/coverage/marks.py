"""Finds where in a source the changes bear, for its page. It asks as recall does, so that the two agree."""

from typing import NamedTuple

from changes.coverage.beside import find_changes_on
from changes.coverage.ties import ShownPassage
from changes.state.states import ChangeState
from spaces.lib.sentences import split_clauses
from spaces.lib.spans import Span
from spaces.models import Space, Status, Version


class Mark(NamedTuple):
    passage: ShownPassage
    changes: list[ChangeState]


def find_marks(space: Space, version: Version, start: int, end: int | None) -> list[Mark]:
    """The runs of clauses, in a part of a source, that come with a change.

    They are found by halving, since to ask about each clause would take a query for each.
    """
    if not space.changes.filter(status=Status.ACCEPTED).exists():
        return []
    spans = [(start + low, start + high) for low, high in split_clauses(version.body[start:end])]
    runs = [range(len(spans))] if spans else []
    touched: dict[int, list[ChangeState]] = {}
    while runs:
        groups = [[_shown(version, (spans[run[0]][0], spans[run[-1]][1]))] for run in runs]
        found = [(run, changes) for run, changes in zip(runs, find_changes_on(space, groups), strict=True) if changes]
        touched |= {run[0]: changes for run, changes in found if len(run) == 1}
        runs = [
            half for run, _changes in found if len(run) > 1 for half in (run[: len(run) // 2], run[len(run) // 2 :])
        ]
    marks: list[Mark] = []
    for at, changes in sorted(touched.items()):
        low = marks.pop().passage.start if touched.get(at - 1) == changes else spans[at][0]
        marks.append(Mark(_shown(version, (low, spans[at][1])), changes))
    return marks


def _shown(version: Version, span: Span) -> ShownPassage:
    return ShownPassage(version, *span, version.body[slice(*span)])
