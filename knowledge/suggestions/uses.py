"""Finds what a tool is used for, and which use a statement is about if there are several: "for sessions and queues"."""

import re

from knowledge.suggestions.joints import DENIAL
from knowledge.suggestions.statements import normalise
from knowledge.suggestions.terms import extract_terms
from spaces.lib.sentences import find_spans_outside
from spaces.lib.spans import Span

WORD = r"(?!(?:for|in|on|and|or|not?|never|always)\b)[\w+#-]+"
USE = rf"(?:the )?{WORD}(?: {WORD})?"
USES = re.compile(
    rf"\b(?:for|in) (?P<english>{USE}(?:, {USE})*,? and (?:(?:for|in) )?{USE})(?=[.,;]|$)"
    r"|(?P<chinese>[一-鿿]{2,6}(?:[、和与][一-鿿]{2,6}?)+)都"
    r"|(?:做|用于|负责)(?P<purposes>[一-鿿]{2,6}?(?:[、和与][一-鿿]{2,6}?)+)(?=[，。；]|$)",
    re.MULTILINE,
)
PURPOSE = re.compile(rf"\b(?P<english>for {USE})\.?$|^(?P<chinese>[一-鿿]{{2,6}}?)(?:统一|一律|都)?用 ?[!-~]+。?$")
JOINT = re.compile(r",? and |, |[、和与]")


def find_use(memory: str, within: Span, terms: frozenset[str]) -> Span | None:
    """Return the only listed use, in a part of a memory, all of whose terms are among those of a statement."""
    text = normalise(memory)
    named = []
    for listed in USES.finditer(text):
        offset, stop = listed.span(listed.lastgroup or 0)
        uses = text[offset:stop]
        spans = find_spans_outside(uses, (joint.span() for joint in JOINT.finditer(uses)))
        if offset < within[1] and within[0] < stop:
            named += [(offset + start, offset + end) for start, end in spans if _is_named(uses[start:end], terms)]
    return named[0] if len(named) == 1 else None


def find_purpose(rule: str) -> str:
    """Return the words of a rule that say what its tool is for, if it says no more than that."""
    found = PURPOSE.search(rule)
    return found["english"] or found["chinese"] if found and not DENIAL.search(rule) else ""


def _is_named(use: str, terms: frozenset[str]) -> bool:
    own = extract_terms(use)
    return bool(own) and own <= terms
