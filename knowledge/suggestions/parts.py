"""Finds the part of a memory that a new statement replaces, so that a change takes none of its other rules."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from changes.coverage.claims import find_clauses_about
from changes.state.remainder import GAP
from changes.state.states import find_covered_passages
from knowledge.suggestions.joints import DENIAL, POINTS_BACK, REASON, split_rules
from knowledge.suggestions.stance import Stance, read_stance
from knowledge.suggestions.statements import normalise
from knowledge.suggestions.terms import extract_terms, select_names
from knowledge.suggestions.uses import PURPOSE, find_use
from knowledge.suggestions.values import differ, find_other_values
from spaces.lib.clauses import HAN, LIST_JOINT, find_remainder, split_clauses
from spaces.lib.sentences import find_spans_outside
from spaces.lib.spans import Span
from spaces.models import Record

ASIDE = re.compile(rf"(?:,? |，)(?:{REASON})|[(（]|(?:\. |。)(?:{POINTS_BACK.pattern})", re.IGNORECASE)
# A name's version, and what a name or a value is set against, go with it.
TAIL = re.compile(r"(?: v?\d+(?:\.\d+)*\b(?! \w))?(?:,? (?:and )?not \S+|[，,] ?而?不是[^，,。]+)?")
PURPOSE_TERMS = 3
LISTING = (" and ", " or ")
WORD = re.compile(r"(?<=\S )[A-Z]\w* [A-Z]\w*|\w(?:[\w./+-]*[\w/])?", re.ASCII)


class Part(NamedTuple):
    span: Span | None  # in the memory, or None for all of it
    text: str  # its own words, or those of the change that holds in its place
    further: tuple[Span, ...] = ()  # what goes with it, beyond a rule that stays


def find_replaced(new: str, memory: Record) -> Part:
    """Return the part that a statement replaces, which is all of the memory if that cannot be told."""
    covered = find_covered_passages(memory.space, [memory.pk]).get(memory.pk, [])
    changed = [Part((row.start, row.end) if row.end else None, state.statement) for row, state in covered]
    whole = next((each for each in changed if not each.span), None)
    return whole or choose_part(new, memory.current.body, list(dict.fromkeys(changed)))


def choose_part(new: str, old: str, changed: list[Part]) -> Part:
    stance = read_stance(new)
    taken = [each.span for each in changed if each.span]
    own = {span: [old[slice(*span)], *(each.text for each in changed if each.span == span)] for span in taken}
    for start, end in split_rules(old):  # A rule is cut around any words of it that have changed.
        pieces = find_spans_outside(old, [(0, start), *taken, (end, len(old))])
        own |= {span: [old[slice(*span)]] for span in pieces}
    touched = _select_touched(stance, {span: ". ".join(texts) for span, texts in own.items()})
    touched = touched or find_clauses_about(old, new) or [(0, len(old))]
    again = [each for each in changed if each.span in touched and _is_overturned(read_stance(each.text), stance)]
    others = (read_stance(old[slice(*span)]) for span in touched if span not in taken)
    if again and not any(_is_overturned(each, stance) for each in others):
        return again[-1]
    (start, end), *further = _join_neighbours(old, touched)
    if further:
        return Part((start, end), GAP.join(old[slice(*span)] for span in [(start, end), *further]), tuple(further))
    if use := find_use(old, (start, end), stance.terms):
        start, end = use
    elif len(touched) == 1 and (start, end) not in taken and (words := _narrow(old[start:end], stance, len(own))):
        start, end = start + words[0], start + words[1]
    same = next((each for each in changed if each.span == (start, end)), None)
    leaves_something = any(_read_terms(old, span) for span in find_remainder(old, [(start, end)]))
    return same or Part((start, end) if leaves_something else None, old[start:end])


def _join_neighbours(text: str, spans: list[Span]) -> list[Span]:
    """Return some spans in order, with those joined that have no rule between them."""
    staying = [span for span in find_remainder(text, spans) if _read_terms(text, span)]
    runs = groupby(sorted(spans), key=lambda span: bisect(staying, span))
    return [(run[0][0], max(end for _start, end in run)) for run in (list(each) for _key, each in runs)]


def _select_touched(new: Stance, texts: dict[Span, str]) -> list[Span]:
    """Of the parts that a statement goes against, or else is about, return the nearest and any that it names."""
    parts = {span: read_stance(text) for span, text in texts.items()}
    overlaps = {span: new.measure_overlap(part) for span, part in parts.items()}
    opposed = [span for span, part in parts.items() if _is_overturned(part, new)]
    near = [span for span in parts if overlaps[span]]
    against = [span for span in opposed if span in near]
    if not (choice := against or near or opposed):
        return []
    most = max(overlaps[span] for span in choice)
    names = Counter(name for part in parts.values() for name in select_names(part.terms & new.terms))
    named = [span for span in choice if any(names[term] == 1 and len(term) > 1 for term in parts[span].terms)]
    touched = sorted({*named, *(span for span in choice if overlaps[span] == most)})
    # A memory's opening names its topic, which a statement about one later part names too.
    is_about_one = not (against or LIST_JOINT.search(new.text) or len(split_clauses(new.text)) > 1)
    if is_about_one and len(touched) == 2 and touched[0] == min(parts):
        return touched[1:]
    has_gap = any(touched[0] < span < touched[-1] and span not in touched for span in parts)
    return [min(touched, key=lambda span: _find_mention(new, parts[span]))] if has_gap and not against else touched


def _find_mention(new: Stance, part: Stance) -> int:
    """Return how early a statement names something of a part. What it is about comes first."""
    return min((place for term in new.terms & part.terms if (place := new.text.find(term)) >= 0), default=len(new.text))


def _is_overturned(old: Stance, new: Stance) -> bool:
    """Another value overturns what a part is for, but not what it bans."""
    return new.is_at_odds(old) and not (DENIAL.search(old.text) and differ(new.values, old.values))


def _narrow(part: str, new: Stance, parts: int) -> Span | None:
    """Return the one name or value in a part that has changed, if the part still says something without it."""
    part, *asides = ASIDE.split(part)
    unsaid = read_stance(part).wanted - new.terms
    value = None if new.find_overturned(read_stance(part)) else _find_changed_value(part, new)
    changed = [value] if value else _find_changed_names(part, new)
    if len(changed) != 1:
        return None
    ((start, end),) = changed
    end = tail.end() if (tail := TAIL.match(part, end)) else end
    if new.wanted & read_stance(part).ruled_out - _read_terms(part, (start, end)):
        return None  # The rest would ban the successor.
    # Beside other rules, a purpose goes with its tool. Left behind, it would be read as that of another change.
    stop = end if parts > 1 and PURPOSE.fullmatch(part, end + 1) else len(part)
    others = (span for span in _find_names(part[:stop]) if not start <= span[0] < end)
    has_other_name = not new.waives and any(_read_terms(part, span) & unsaid for span in others)
    following = _read_terms(part, (end, len(part))) & unsaid
    if value:
        return (start, end) if has_other_name or any(map(str.isascii, select_names(following))) else None
    # "Run yarn lint before a commit" is a duty, which passes to the tool's successor.
    has_successor = bool(select_names(new.wanted - read_stance(part).terms)) and not new.waives
    is_duty = bool(following) and not part.startswith(" for ", end)
    # News that names only the two tools does not say what they are for. A gap would run into a next part.
    purpose = unsaid - _read_terms(part, (start, end))
    lacks_purpose = len(new.terms) <= 2 and 0 < len(purpose) <= PURPOSE_TERMS and parts == 1 and not asides
    is_passed_on = has_successor and (is_duty or lacks_purpose)
    return (start, end) if has_other_name or LIST_JOINT.search(part) or is_passed_on else None


def _find_changed_value(part: str, new: Stance) -> Span | None:
    """Of several values, it is the only one beside a word that the new statement has too."""
    words = [word.span() for word in WORD.finditer(part)]
    found = find_other_values(normalise(part), read_stance(part).values, new.values)
    values = list({next((word for word in words if word[0] <= each[0] < word[1]), each) for each in found})
    if len(values) > 1:
        shared = [word for word in words if _read_terms(part, word) & new.terms]
        beside = {place for start, end in shared for place in (start - 1, end + 1)}
        values = [each for each in values if beside.intersection(each)]
    return values[0] if len(values) == 1 else None


def _find_changed_names(part: str, new: Stance) -> list[Span]:
    """Return the names that are given up, and of a list those that the new statement is about."""
    is_list = LIST_JOINT.search(part)
    gone = new.find_overturned(read_stance(part)) | (new.terms if is_list else frozenset())
    names = {span: _read_terms(part, span) for span in _find_names(part)}
    named = gone | new.terms
    # A maker's name goes with its product's.
    found = [span for span, terms in names.items() if terms & gone and (terms <= named or " " in part[slice(*span)])]
    chinese = filter(HAN.search, new.objects) if is_list else ()
    words = (word.span() for word in WORD.finditer(part))
    found = found or [span for span in words if (terms := _read_terms(part, span)) and terms <= gone and not is_list]
    return found or [match.span() for term in chinese for match in re.finditer(re.escape(term), normalise(part))]


def _read_terms(text: str, span: Span) -> frozenset[str]:
    return extract_terms(normalise(text[slice(*span)]))


def _find_names(text: str) -> Iterator[Span]:
    is_chinese = HAN.search(text)
    for word in WORD.finditer(text):
        is_capital = word.start() > 0 and not word[0].islower()
        is_listed = text.endswith(LISTING, 0, word.start()) or text.startswith(LISTING, word.end())
        if is_capital or is_listed or not word[0].isalpha() or is_chinese or read_stance(word[0]).tools:
            yield word.span()
