"""Cuts a text into the rules that it holds, each with its reasons and conditions."""

import re
from collections.abc import Iterator

from spaces.lib.sentences import find_spans_outside, split_sentences
from spaces.lib.spans import Span

# A reason, a condition or a contrast belongs to its rule, and says nothing once that has gone.
REASON = r"(?:because|since|so|otherwise)\b|因为|所以|否则|不然"
DEPENDENT = (
    rf"{REASON}|(?:as|or|not|no more|but|which|that|it|they|if|when|unless|except|instead|rather)\b"
    r"|而?不是|如果|除非|除了|但|它"
)
POINTS_BACK = re.compile(r"(?:its?|they|their)\b|它", re.IGNORECASE)
# A joint parts two rules only if more than a listed name follows it.
JOINT = re.compile(
    rf"[;；] *|(?>, (?:and )?|，)(?!{DEPENDENT}|[\w.+-]+(?:,| and | or ))"
    r"| and (?=\w+ (?:for|\w+ \S))(?!\w+ (?:before|after|on|in) |(?:for|in) )"
    r"|并且|同时|(?<![合归一兼])并(?![发行入列不非没集排联购存])",
    re.IGNORECASE,
)
CONDITION = re.compile(
    r"(?:if|when|whenever|unless|before|after|in|for|on)\b|如果|只要|除非|[^，]*(?:时候|的话|[前后])，", re.IGNORECASE
)
DENIAL = re.compile(r"\b(?:no|not|never|avoid|dont)\b|n't|[不别禁]", re.IGNORECASE)
# "Only X, no Y" is one choice, and neither half outlives the other.
ONLY = re.compile(r"\b(?:only|just)\b|只", re.IGNORECASE)


def split_rules(text: str) -> Iterator[Span]:
    for offset, stop in _group_sentences(text):
        sentence = text[offset:stop]
        joints = [] if CONDITION.match(sentence) else [each.span() for each in _find_joints(sentence)]
        yield from ((offset + start, offset + end) for start, end in find_spans_outside(sentence, joints))


def _group_sentences(text: str) -> list[Span]:
    """Return the sentences, each with those after it whose "it" would otherwise stand for its successor."""
    spans: list[Span] = []
    for start, end in split_sentences(text):
        spans.append((spans.pop()[0] if spans and POINTS_BACK.match(text, start) else start, end))
    return spans


def _find_joints(sentence: str) -> Iterator[re.Match[str]]:
    """What follows a denial and "and" may be denied too, and must not stand without it."""
    start = 0
    for joint in JOINT.finditer(sentence):
        is_denied = ("and" in joint[0] or joint[0] == "并") and DENIAL.search(sentence, start, joint.start())
        if _is_one_choice(sentence[start : joint.start()], sentence[joint.end() :]):
            continue
        if not is_denied or DENIAL.match(sentence, joint.end()):
            yield joint
            start = joint.end()


def _is_one_choice(before: str, after: str) -> bool:
    is_denial_first = DENIAL.search(before) and (ONLY.match(after) or after.startswith(("use ", "用")))
    return bool(is_denial_first or (ONLY.search(before) and after.lower().startswith(("no ", "不用"))))
