"""What a language supplies so that statements can be found in it.

Patterns are for lower-case text. They are kept as strings, so that a hook compiles only those that its prompt needs.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


class Weight(IntEnum):
    """How much a statement is worth a card. The heavier are proposed first."""

    HINT = 0  # Not by itself.
    HABIT = 1
    TASTE = 2
    FACT = 3
    RULE = 4
    URGED = 5  # The user asked that it be kept, or it bears on their health.


@dataclass(frozen=True)
class Cue:
    """The ways in which a statement of some kind begins."""

    kind: str
    weight: Weight
    openings: list[str]  # with no capturing group
    stands: bool = False  # It matters even when no word of it is asked about.


@dataclass(frozen=True)
class Grammar:
    lead_in: str  # words before a statement that are no part of it
    request: str  # where a statement gives way to a question or an order
    doubt: str  # a sign that a sentence is supposed, is passing, or needs its context
    frame: str  # an opening that only asks that the rest be kept
    local: str  # a sign that a fact holds only in the repository where it is said
    everywhere: str  # a sign that a rule holds in every repository
    manner: str  # a sign that a rule is about how to talk to the person, which holds everywhere too
    speaker: str  # a sign that a sentence is about the person who says it
    cues: list[Cue]  # the first that fits decides

    @cached_property
    def opening(self) -> re.Pattern[str]:
        """Any lead-ins and then a group for each cue, so that a sentence costs one match."""
        groups = (f"({either(*cue.openings)})" for cue in self.cues)
        return re.compile(f"(?>{self.lead_in}*){either(*groups)}")

    def find_cue(self, sentence: str) -> tuple[Cue, int] | None:
        """The cue that opens a sentence, and where it starts."""
        match = self.opening.match(sentence)
        return (self.cues[match.lastindex - 1], match.start(match.lastindex)) if match and match.lastindex else None
