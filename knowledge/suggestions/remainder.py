"""A change retires a whole memory, so one that Xingxi words repeats what else the memory says."""

import re
from collections.abc import Iterator

from changes.coverage.claims import join_remainder, strip_label
from knowledge.suggestions.grammar import HAN
from knowledge.suggestions.stance import Stance, read_stance
from knowledge.suggestions.terms import extract_terms, select_names
from knowledge.suggestions.values import differ, hide_other_values
from spaces.lib.sentences import split_sentences

# A reason, a condition or a contrast belongs to its rule, and says nothing once that has gone.
REASON = r"(?:because|since|so|otherwise)\b|因为|所以|否则|不然"
DEPENDENT = (
    rf"{REASON}|(?:as|or|not|no more|but|which|that|it|they|if|when|unless|except|instead|rather)\b"
    r"|而?不是|如果|除非|除了|但|它"
)
ASIDE = re.compile(rf"(?:,? |，)(?:{REASON}).*| ?[(（].*", re.IGNORECASE)
# A joint parts two rules only if more than a listed name or two follows it.
JOINT = re.compile(
    rf"[;；] *|(?>, (?:and )?|，)(?!{DEPENDENT}|[\w.+-]+(?:,| and | or ))"
    r"| and (?=\w+ (?:for|\w+ \S))(?!\w+ (?:before|after|on|in) )|并且|同时",
    re.IGNORECASE,
)
CONDITION = re.compile(
    r"(?:if|when|whenever|unless|before|after|in|for|on)\b|如果|只要|除非|[^，]*(?:时候|的话|[前后])，", re.IGNORECASE
)
DENIAL = re.compile(r"\b(?:no|not|never|avoid|dont)\b|n't|[不别禁]", re.IGNORECASE)
LIST = re.compile(r"\b(?:and|or)\b|[和与或及、+&]", re.IGNORECASE)
WORD = re.compile(r"(?<=\S )[A-Z]\w* [A-Z]\w*|\w(?:[\w./+-]*[\w/])?", re.ASCII)
GAP = "…"


def add_remainder(new: str, old: str) -> str:
    """Return a new statement, followed by what it leaves of an old one."""
    stance = read_stance(new)
    parts = [part for each in _split(old) if (part := each.strip(" .!。！"))]
    touched = _select_touched(stance, parts)
    kept = (_trim(part, stance) if part in touched else part for part in parts)
    return join_remainder(new, [part for part in kept if _stands_alone(part)])


def _split(text: str) -> Iterator[str]:
    text = strip_label(text)
    for start, end in split_sentences(text):
        sentence = text[start:end]
        yield from [sentence] if CONDITION.match(sentence) else _split_at_joints(sentence)


def _split_at_joints(sentence: str) -> Iterator[str]:
    """What follows a denial and "and" may be denied too, and must not stand without it."""
    start = 0
    for joint in JOINT.finditer(sentence):
        before = sentence[start : joint.start()]
        is_denied = LIST.search(joint[0]) and DENIAL.search(before) and not DENIAL.match(sentence, joint.end())
        if not is_denied:
            yield before
            start = joint.end()
    yield sentence[start:]


def _select_touched(new: Stance, parts: list[str]) -> list[str]:
    """Return the parts that a change goes against or, if none can be told, the one nearest to its subject."""
    overlaps = {part: new.measure_overlap(read_stance(part)) for part in parts}
    opposed = [part for part in parts if _is_overturned(part, new)]
    near = [part for part in parts if overlaps[part]]
    choice = [part for part in opposed if part in near] or near or opposed or parts
    nearest = [part for part in choice if overlaps[part] == max(map(overlaps.__getitem__, choice))]
    return nearest if len(nearest) == 1 else [part for part in nearest if part in near and part in opposed]


def _is_overturned(part: str, new: Stance) -> bool:
    """Another value overturns what a part is for, but not what it bans."""
    old = read_stance(part)
    return new.is_at_odds(old) and not (DENIAL.search(part) and differ(new.values, old.values))


def _trim(part: str, new: Stance) -> str:
    """Return what a part still says, with a gap for each thing that is given up, or "" if it names nothing else."""
    part = ASIDE.sub("", part)
    old = read_stance(part)
    is_list = bool(LIST.search(part))
    gone = new.find_overturned(old) or (new.terms if is_list else frozenset())
    trimmed = part
    for name in _list_proper_names(part):
        terms = extract_terms(name.lower())
        is_gone = terms & gone if " " in name else terms and terms <= gone  # A maker's name goes with its product.
        trimmed = trimmed.replace(name, GAP) if is_gone else trimmed
    if trimmed == part and (is_list or differ(new.values, old.values)):
        trimmed = hide_other_values(part, new.values, GAP)
        return trimmed if select_names(read_stance(trimmed).terms - new.terms) else ""
    others = [name for name in _list_proper_names(trimmed) if not extract_terms(name.lower()) & new.terms]
    # With no gap, one of the other names may be what has changed.
    return trimmed if len(others) > (trimmed == part) else ""


def _list_proper_names(text: str) -> Iterator[str]:
    for word in WORD.finditer(text):
        is_capital = word.start() > 0 and not word[0].islower()
        if is_capital or not word[0].isalpha() or HAN.search(text) or read_stance(word[0]).tools:
            yield word[0]


def _stands_alone(part: str) -> bool:
    is_dependent = re.match(DEPENDENT, part, re.IGNORECASE) and not CONDITION.match(part)
    return not is_dependent and bool(extract_terms(part.lower()))
