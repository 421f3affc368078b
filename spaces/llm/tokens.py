"""Counts tokens without the model's tokeniser, which a server does not share: high to fit a prompt, low to doubt it."""

import json
import re
from bisect import bisect_right
from dataclasses import dataclass
from math import ceil
from string import ascii_letters
from typing import Any

from spaces.lib.sentences import split

Prompt = list[dict[str, str]]

SMALLEST_CONTEXT = 2_048
LARGEST_CONTEXT = 2_000_000
LONGEST_ANSWER = 8_000
PER_MESSAGE = 8  # What a chat template puts around each.
CHARACTERS_OF_ENGLISH = 3  # To a token, as `estimate` counts.

LETTERS = f"{ascii_letters} ".encode()
NOT_ASCII = bytes(range(128, 256))
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
# Tokenisers split text into about these runs first, and give each a token or more.
RUN = re.compile(r"[^\W\d_]+|\d+|[^\w\s]+(?!\w)")


def estimate(text: str) -> int:
    """A count on the high side. A digit or a mark is often a token by itself, and a Chinese character a little more."""
    data = text.encode()
    without_letters = data.translate(None, LETTERS)
    marks = len(without_letters.translate(None, NOT_ASCII))
    return ceil(0.3 * (len(data) - len(without_letters)) + 0.4 * (len(without_letters) - marks)) + marks


def _fewest(text: str) -> int:
    """A count on the low side."""
    spaced, unspaced = UNSPACED.subn(" ", text)
    return int(0.8 * len(RUN.findall(spaced)) + 0.35 * unspaced)


def of_json(data: Any) -> int:
    """The estimate for some data, with the comma that follows it in a list."""
    return estimate(json.dumps(data, ensure_ascii=False)) + 2


def of_prompt(prompt: Prompt) -> int:
    return sum(estimate(message["content"]) + PER_MESSAGE for message in prompt)


def opening(text: str, room: int) -> str:
    """The start of a text that fits in `room` tokens, also as JSON. It ends at a natural break."""
    length = bisect_right(range(1, len(text) + 1), room, key=lambda end: of_json(text[:end]))
    return text[: next(split(text, length))[1]] if length else ""


def shows_cut(prompt: Prompt, reported: int) -> bool:
    """Whether a server's count of a prompt's tokens shows that it dropped some, as Ollama does without a word."""
    # A server that cuts keeps the system message. A count below even that leaves out what the server had cached.
    if of_prompt(prompt) <= SMALLEST_CONTEXT or reported < _fewest(prompt[0]["content"]):
        return False
    # One long message is cut to the size of the context or one less, and that size is nearly always a power of two.
    is_brimful = any(size >= SMALLEST_CONTEXT and size.bit_count() == 1 for size in (reported, reported + 1))
    return is_brimful or reported < sum(_fewest(message["content"]) for message in prompt)


@dataclass(frozen=True)
class Window:
    """A model's context, which a prompt and its answer share."""

    size: int

    @property
    def usable(self) -> int:
        """A twentieth is kept back for the estimate's error."""
        return self.size - self.size // 20

    @property
    def prompt_room(self) -> int:
        return self.usable - min(self.size // 3, LONGEST_ANSWER)

    def data_room(self, instructions: str) -> int:
        """The room for the one message that follows some instructions."""
        return self.prompt_room - estimate(instructions) - 2 * PER_MESSAGE

    def answer_room(self, prompt: Prompt) -> int:
        return min(self.usable - of_prompt(prompt), LONGEST_ANSWER)
