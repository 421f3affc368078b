"""Cuts English and Chinese text into clauses that each state one thing, by joining words and with no model."""

import re
from collections.abc import Iterable, Iterator

from spaces.lib.sentences import WORDY, find_spans_outside, split_sentences
from spaces.lib.spans import Span

_CONJUNCTION = r"(?:and|but|so|yet|plus|also|because|although|though|while|whereas)"
_CHINESE_CONJUNCTION = r"(?:而且|[并並]且|但是|可是|不[过過]|另外|[还還]有(?=我)|所以|因[为為])"
_JOINT = re.compile(
    rf"(?:(?:[,;，；]|\s[-–—]+|[–—]{{1,2}}(?=\D))\s*+|(?<=\S)\s++){_CONJUNCTION}\s++"
    rf"|[,;，；]?{_CHINESE_CONJUNCTION}[,，]?"
    r"|(?:[;，；]|,(?!\d)|\s[-–—]+\s|—+)\s*+"
    r"|(?<=[一-鿿]) ++(?=[一-鿿])",
    re.IGNORECASE,
)
LIST_JOINT = re.compile(r"\b(?:and|or)\b|[和与或及、]| [+&] ", re.IGNORECASE)
LIST = re.compile(rf"(?:, |、)[^,、]{{1,60}}(?:, |{LIST_JOINT.pattern})", re.IGNORECASE)  # of three or more
_LEADING_JOINT = re.compile(rf"{_CONJUNCTION}(?:\s++|$)|{_CHINESE_CONJUNCTION}[,，]?", re.IGNORECASE)
_TRAILING_JOINT = re.compile(rf"(?:[\s,;，；–—]|\b{_CONJUNCTION}|{_CHINESE_CONJUNCTION}){{1,4}}$", re.IGNORECASE)

# Nothing that follows one of these in its sentence is claimed by itself.
_CONDITION = re.compile(
    r"\b(?:if|unless|whenever|suppose|provided)\b|^when\b|如果|假如|要是|若是|只要|只有|除非|万一|一旦|即使",
    re.IGNORECASE,
)
# A part that opens so goes with its neighbour, although it has a verb.
_DEPENDENT = re.compile(
    r"(?:which|who|whose|where|when|if|unless|until|or|not|as|such|except|including|especially|that|to)\b"
    r"|就|才|否[则則]|或者?|[还還]是|也就是|比如|例如|包括|尤其|除了|除非|如果",
    re.IGNORECASE,
)
_PRONOUN_SUBJECT = re.compile(r"(?:i|we|you|he|she|it|they|there)(?:['’]\w+)?\s+\w", re.IGNORECASE)
_VERBS = """
avoid belong bring build buy call come commute cook cost deploy drink drive eat enjoy expire feel get go grow hate hold
keep know learn leave like listen live love manage meet move need open own pay play prefer read rent ride run sell
send ship sleep smoke speak start stay store study swim take teach travel use wake walk want wear work write
arrive begin contain depend happen include mean receive remain require seem serve
"""
_FINITE = """
am is are was were has have had do does did can cannot could will would shall should must may might always never
bought came drove got grew kept left met paid ran sold spoke studies took went wrote allergic afraid born fond
"""
_VERB = re.compile(
    rf"(?<![\w'’-])(?:(?:{'|'.join(_VERBS.split())})(?:e?s)?|{'|'.join(_FINITE.split())}"
    r"|(?!named|called)[a-z]{2,}[^e\W]ed(?= (?:an?|the|my|our|at|in|on|for|to|from|with|by|(?-i:[A-Z\d]\w*))\b)"
    r"|\w+(?:n['’]t|['’](?:m|re|ve|ll))|(?:it|that|he|she|there)['’]s)\b(?!-)(?=\s+\S)",
    re.IGNORECASE,
)
# A name or "my sister", and then any word in the form of a verb.
_NOUN_SUBJECT = re.compile(r"(?:(?i:my|our|his|her) [a-z]+|[A-Z][a-z]+) [a-z]+[^s\W]s (?!and\b|or\b|of\b)\w")
_DETERMINER = re.compile(r"\b(?:an?|the|my|our|your|his|her|their|at|in|on|of|for|to)\s+$", re.IGNORECASE)
# Most Chinese parts between commas state something. These only introduce the next.
_CHINESE_ASIDE = re.compile(
    r"(?:其[实實]|[现現]在|目前|最近|[对對]了|另外|[顺順]便\w{0,3}|[说說][实實][话話]|老[实實][说說]|[请請]?[记記]住|以[后後]|平[时時])"
    r"|.*(?:的[时時]候|以[后後来來]|之[后後前]|[来來][说說]|而言|[开開]始|起|[时時])|在?[^我住是在于]*[年月]"
)
_LIST_NUMBER = re.compile(r"\d{1,2}\.")
HAN = re.compile(r"[一-鿿]")
_FINAL_MARKS = ".,;:!?…~。．，、；：！？～ \r\n"
_FEWEST_CHARACTERS = 3
_FEWEST_WORDS = 3
_LOOK_BACK = 300  # characters, so that an endless sentence takes no more than its share of time


def split_clauses(text: str) -> list[Span]:
    """Return the clauses of a text that can each be true or false without the others.

    A phrase that only qualifies its neighbour stays with it, and the words that join two clauses belong to neither.
    """
    sentences = (span for span in split_sentences(text) if not _LIST_NUMBER.fullmatch(text, *span))
    return [span for sentence in sentences for span in _split_sentence(text, *sentence)]


def find_remainder(text: str, taken: Iterable[Span]) -> list[Span]:
    """Return the parts of a text outside some spans, without the words that joined them to those spans."""
    taken = list(taken)
    parts = []
    for start, end in find_spans_outside(text, taken):
        if any(high <= start for _low, high in taken) and (leading := _LEADING_JOINT.match(text, start, end)):
            start = leading.end()
        if any(end <= low for low, _high in taken) and (trailing := _TRAILING_JOINT.search(text, start, end)):
            end = trailing.start()
        if WORDY.search(text, start, end):
            parts.append((start, end))
    return parts


def has_same_words(one: str, other: str) -> bool:
    return list_words(one) == list_words(other)


def list_words(clause: str) -> list[str]:
    return clause.rstrip(_FINAL_MARKS).casefold().split()


def _split_sentence(text: str, start: int, end: int) -> Iterator[Span]:
    joints = list(_JOINT.finditer(text, start, end))
    stops = [*(joint.start() for joint in joints[1:]), end]
    for joint, stop in zip(joints, stops, strict=False):
        before = text[max(start, joint.start() - _LOOK_BACK) : joint.start()]
        if _CONDITION.search(before):
            break
        if _are_independent(before, text[joint.end() : stop]):
            yield start, joint.start()
            start = joint.end()
    yield start, end


def _are_independent(before: str, after: str) -> bool:
    if _DEPENDENT.match(after) or not (_is_statement(before) and _is_statement(after)):
        return False
    # In "I live and work in Leeds", the first verb waits for the second one's object.
    shares_object = _VERB.match(after) and not HAN.search(before) and len(before.split()) < _FEWEST_WORDS
    return not shares_object


def _is_statement(part: str) -> bool:
    if HAN.search(part):
        return sum(map(str.isalnum, part)) >= _FEWEST_CHARACTERS and not _CHINESE_ASIDE.fullmatch(part)
    if _PRONOUN_SUBJECT.match(part) or _NOUN_SUBJECT.match(part):
        return True
    verbs = (match.start() for match in _VERB.finditer(part))
    return any(not _DETERMINER.search(part, max(at - 8, 0), at) for at in verbs)
