"""Whether a text already says what a statement says."""

import re

from changes.coverage.repeats import share
from knowledge.suggestions.statements import normalise
from knowledge.suggestions.values import differ, read_values
from spaces.lib.sentences import split_sentences
from spaces.search.query.terms import extract_required_terms

NEARLY_ALL = 0.8
# These ask that something be kept, or name the speaker, and a memory of it would leave them out.
FRAME = re.compile(r"\b(?:from now on|going forward|please|remember|always)\b|从现在开始|以后都?|今后|请|记住|我们?")
RULED_OUT = re.compile(r"(?:\b(?:not|no|never|cannot|over|instead of|rather than)\b|n't|[不没别]|禁止)([^,;，；]*)")


def says_already(text: str, statement: str) -> bool:
    wanted = FRAME.sub(" ", normalise(statement))
    return any(_agrees(normalise(text[start:end]), wanted) for start, end in split_sentences(text))


def _agrees(sentence: str, statement: str) -> bool:
    """Whether a sentence has a statement's words with none swapped for another, and rules out the same things."""
    if differ(read_values(sentence), read_values(statement)):
        return False
    held = extract_required_terms(sentence)
    wanted = extract_required_terms(statement)
    if not (share(wanted, held) == 1 or (held <= wanted and share(wanted, held) >= NEARLY_ALL)):
        return False
    ours = _find_negated_terms(statement) & held
    theirs = _find_negated_terms(sentence) & wanted
    return ours == theirs or bool(ours & theirs)


def _find_negated_terms(sentence: str) -> set[str]:
    return extract_required_terms(" ".join(RULED_OUT.findall(sentence)))
