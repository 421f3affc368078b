"""Fits what was gathered for a reply into the model's context. The owner's changes are the last to give way."""

from collections.abc import Callable
from dataclasses import dataclass

from chat.models import Reference
from chat.replies import prompt
from spaces.lib.sentences import split
from spaces.lib.spans import Span
from spaces.llm import tokens
from spaces.llm.endpoint import build_too_long_error
from spaces.llm.tokens import Window

Section = Reference.Section

# A shorter opening than these, in characters, says too little to be worth its room.
SHORTEST_TURN = 80
SHORTEST_CHANGE = 40


def count_characters(turn: Reference) -> int:
    return len(turn.text)


def count_tokens(reference: Reference) -> int:
    if reference.section == Section.RECENT:
        return tokens.estimate(prompt.format_turn(reference)["content"]) + tokens.PER_MESSAGE
    return tokens.of_json(prompt.describe(reference))


def count_room_left(question: Reference, instructions: str, window: Window) -> int:
    """The tokens that are left for earlier turns and for what is recalled."""
    if (room := window.prompt_room - tokens.of_prompt(prompt.build(instructions, [question]))) < 0:
        raise build_too_long_error(window.size)
    return room


def fit_recent_turns(turns: list[Reference], room: int, size_of: Callable[[Reference], int]) -> list[Reference]:
    """The latest turns that fit. A long one is cut to its opening, and leaves half of the room to those before it."""
    kept = list[Reference]()
    sizes = [size_of(turn) for turn in turns]
    for turn in reversed(turns):
        sizes.pop()
        share = max(room // 2, room - sum(sizes))
        while (size := size_of(turn)) > share:
            if (length := len(turn.text) * share // size) < SHORTEST_TURN:
                return kept
            _shorten(turn, length)
        kept.insert(0, turn)
        room -= size
    return kept


def _shorten(reference: Reference, length: int) -> None:
    """Cut a reference that begins at its text's start to at most `length` characters."""
    reference.end = next(split(reference.text, length))[1]
    reference.text = reference.text[: reference.end]
    reference.retired = clip_spans(reference.retired, reference.end)


def clip_spans(spans: list[Span], length: int) -> list[Span]:
    return [(start, min(end, length)) for start, end in spans if start < length]


def _shorten_changes(changes: list[Reference], room: int) -> None:
    """Cut the longest changes until all fit, since part of each is worth more than the whole of a few."""
    length = max((max(len(each.text), len(each.old_text)) for each in changes), default=0)
    while sum(map(count_tokens, changes)) > room and (length := length * 3 // 4) >= SHORTEST_CHANGE:
        for change in changes:
            _shorten(change, length)
            change.old_end = min(change.old_end, change.old_start + length)


@dataclass
class TokenBudget:
    """The references that are taken, and the tokens that are left."""

    room: int
    taken: list[Reference]

    def add(self, references: list[Reference]) -> None:
        """Take each that fits. A passage never goes without its changes."""
        for reference in references:
            size = count_tokens(reference)
            if size <= self.room and set(map(str, self.taken)).issuperset(reference.change_labels):
                self.room -= size
                self.taken.append(reference)


def fit(gathered: list[Reference], instructions: str, window: Window) -> list[Reference]:
    """The references that are sent, in their order. The last of those gathered is the question, which goes whole."""
    *rest, question = gathered
    changes, turns = ([each for each in rest if each.section == kind] for kind in (Section.CHANGE, Section.RECENT))
    recalled = [each for each in rest if each.section not in (Section.CHANGE, Section.RECENT)]
    load = TokenBudget(count_room_left(question, instructions, window), [question])
    _shorten_changes(changes, load.room)
    load.add(changes)
    load.add(fit_recent_turns(turns, max(load.room // 2, load.room - sum(map(count_tokens, recalled))), count_tokens))
    # The best of each kind go before the second best of any. Confirmed memories get two places in each round.
    load.add(sorted(recalled, key=lambda each: each.number / (2 if each.section == Section.MEMORY else 1)))
    labels = set(map(str, load.taken))
    return [each for each in gathered if str(each) in labels]
