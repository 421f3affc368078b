"""A change retires a whole memory, so one that is suggested repeats the parts of it that it does not touch."""

import re
from collections.abc import Iterator

from knowledge.suggestions.grammar import HAN
from knowledge.suggestions.stance import Stance, read_stance
from knowledge.suggestions.values import differ
from spaces.lib import limits

SENTENCE_END = re.compile(r"[;.!](?: +|$)|[；。！\n]")
# A reason, a condition or a contrast belongs to its rule, and says nothing once that has gone.
DEPENDENT = (
    r"(?:because|since|so|as|or|otherwise|not|no more|but|which|that|it|they|if|when|unless|except|instead|rather)\b"
    r"|因为|所以|否则|不然|而?不是|如果|除非|除了|但"
)
COMMA = re.compile(rf"(?>, (?:and )?|，)(?!{DEPENDENT})", re.IGNORECASE)
AND = re.compile(r" and (?=\S+ \S+ \S)|并且|同时", re.IGNORECASE)
CONDITION = re.compile(
    r"(?:if|when|whenever|unless|before|after|in|for|on)\b|如果|只要|除非|[^，]*(?:时候|的话|[前后])，", re.IGNORECASE
)
DENIAL = re.compile(r"\b(?:no|not|never|avoid|dont)\b|n't|[不别禁]", re.IGNORECASE)
SHORTEST = 12  # bytes


def add_remainder(new: str, old: str) -> str:
    """Return a new statement, followed by each part of an old one that is about something else."""
    parts = [part.strip() for part in _split(old) if part.strip()]
    touched = _select_touched(new, parts)
    kept = [part for part in parts if touched and part not in touched and _stands_alone(part)]
    joined = ("；" if HAN.search(new) else "; ").join([new.rstrip(".!。！"), *kept])
    return joined if kept and len(joined) <= limits.CHANGE_TEXT else new


def _split(text: str) -> Iterator[str]:
    for sentence in SENTENCE_END.split(text):
        if CONDITION.match(sentence):
            yield sentence
        else:
            yield from (part for clause in COMMA.split(sentence) for part in _split_at_and(clause))


def _split_at_and(clause: str) -> list[str]:
    """What follows a denial may be denied too, and must not stand without it."""
    first, *others = AND.split(clause)
    return [clause] if DENIAL.search(first) and not all(map(DENIAL.match, others)) else [first, *others]


def _select_touched(new: str, parts: list[str]) -> list[str]:
    """Return the parts that name what has changed or, if none does, all that share a subject with the change."""
    stance = read_stance(new)
    near = [part for part in parts if stance.measure_overlap(read_stance(part))]
    named = [part for part in parts if _is_overturned(part, stance, is_near=part in near)]
    return named or near


def _is_overturned(part: str, new: Stance, *, is_near: bool) -> bool:
    """Another value overturns what a part is for, but not what it bans."""
    old = read_stance(part)
    if DENIAL.search(part) and differ(new.values, old.values):
        return False
    sets_same_sort = any(values and new.values.get(sort) for sort, values in old.values.items())
    return sets_same_sort or (is_near and new.is_at_odds(old))


def _stands_alone(part: str) -> bool:
    is_dependent = re.match(DEPENDENT, part, re.IGNORECASE) and not CONDITION.match(part)
    return not is_dependent and len(part.encode()) >= SHORTEST
