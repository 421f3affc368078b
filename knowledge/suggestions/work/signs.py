"""What a language supplies so that a developer's sentence can be weighed.

Patterns are for lower-case text in simplified characters, in which inline code is a run of underscores.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from knowledge.models import Memory

RULE = Memory.Kind.RULE
DECISION = Memory.Kind.DECISION
FACT = Memory.Kind.CONCEPT

# Points. A hint is proposed only if it is said again in another session, or reverses a memory.
TRACE = 1  # Nothing by itself, but as good as a hint once it has a shade.
HINT = 2
ENOUGH = 3
VETO = -9


class Score(NamedTuple):
    points: int
    kind: str


@dataclass(frozen=True)
class Signs:
    marks: dict[Score, list[str]]  # that a sentence states something, with what each is worth
    shades: dict[int, list[str]]  # that add to that, or take from it, once for each pattern

    def find_marks(self, text: str) -> list[Score]:
        return [score for score, patterns in self.marks.items() for each in patterns if re.search(each, text)]

    def sum_shades(self, text: str) -> int:
        return sum(points for points, patterns in self.shades.items() for each in patterns if re.search(each, text))
