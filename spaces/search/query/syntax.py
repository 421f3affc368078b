"""What people type into a search box: "an exact phrase", -word, and filters such as tag:travel.

A question is not typed so. Its quotation marks and its flags, as in `rm -rf`, are only text.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from spaces.lib.times import YEARS
from spaces.models import Record, Space
from spaces.search import finders
from spaces.search.index import analysis, vocabulary
from spaces.search.query.terms import FUNCTION_CHARACTERS, FUNCTION_WORDS, build_phrase_term
from spaces.search.query.time.periods import find_period

__all__ = ["Filters", "parse"]

FILTER = re.compile(
    r"""(?<!\S)(?P<minus>[-－])?(?P<name>[A-Za-z]+)[:：](?:["“](?P<quoted>[^"“”]+)["”]|(?P<bare>[^\s"“”]+))"""
)
OPERATOR = re.compile(
    r"""(?<![!-~])(?P<minus>[-－])?["“「](?P<phrase>[^"“”「」]+)["”」](?![!-~])
    | (?<!\S)[-－](?P<word>[^\W\d_][\w-]+|[^\W\0-~])(?!\S)""",
    re.VERBOSE,
)
ASKING = re.compile(r"[?？]|^\W*(?:what|why|how|when|where|which|who|is|are|do|does|did|can|should)\b", re.IGNORECASE)
FUNCTION_WORDS_OF_PROSE = 2
DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
KINDS = {
    "memory": Record.Kind.MEMORY,
    "source": Record.Kind.SOURCE,
    "said": Record.Kind.MESSAGE,
    "answer": Record.Kind.ANSWER,
    "summary": Record.Kind.SUMMARY_ITEM,
}


@dataclass
class Filters:
    phrases: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)
    except_kinds: set[str] = field(default_factory=set)
    since: datetime | None = None
    until: datetime | None = None
    bad_date: str = ""
    named: list[tuple[str, str]] = field(default_factory=list)  # registered filters, with their values
    except_named: list[tuple[str, str]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def allows(self, kind: str) -> bool:
        return (not self.kinds or kind in self.kinds) and kind not in self.except_kinds

    def find_records(self, space: Space) -> frozenset[int] | None:
        """Return the keys that pass every registered filter, or None if there is none."""
        found = [frozenset(finders.find(space, name, value)) for name, value in self.named]
        return frozenset.intersection(*found) if found else None

    def find_excepted(self, space: Space) -> frozenset[int]:
        return frozenset(key for name, value in self.except_named for key in finders.find(space, name, value))

    def has_phrases(self, analysed: str) -> bool:
        return all(_holds(analysed, phrase) for phrase in self.phrases)

    def find_excluded(self, analysed: str) -> list[str]:
        return [words for words in self.excluded if _holds(analysed, words)]


def _holds(analysed: str, phrase: str) -> bool:
    """Whether some words stand side by side. A line may end between them."""
    return _join_lines(build_phrase_term(phrase)) in _join_lines(analysed)


def _join_lines(analysed: str) -> str:
    line = re.sub(r" [.?](?= )", "", analysed)
    return re.sub(f"(?<=[{analysis.UNSPACED}]) (?=[{analysis.UNSPACED}])", "", line)


def parse(typed: str) -> tuple[str, Filters]:
    """Return the words to look for, and what limits the hits."""
    filters = Filters()
    text = FILTER.sub(lambda match: "" if _take_filter(filters, match) else match[0], typed).strip()
    words = OPERATOR.sub(lambda match: "" if match["minus"] or match["word"] else f" {match['phrase']} ", text).strip()
    if _is_prose(OPERATOR.sub(" ", text)) or not (words or filters):
        return text, filters
    for match in OPERATOR.finditer(text):
        if build_phrase_term(phrase := match["phrase"] or match["word"]).strip():
            (filters.excluded if match["minus"] or match["word"] else filters.phrases).append(phrase)
    return words, filters


def _is_prose(text: str) -> bool:
    chinese = text.translate(analysis.SIMPLIFIED)
    grammar = sum(word in FUNCTION_WORDS for word in text.lower().split())
    grammar += sum(character in FUNCTION_CHARACTERS for character in chinese)
    asks = ASKING.search(text) or vocabulary.CHINESE_QUESTION_WORDS.search(chinese)
    return bool(asks) or grammar >= FUNCTION_WORDS_OF_PROSE


def _take_filter(filters: Filters, match: re.Match[str]) -> bool:
    name = match["name"].lower()
    value = (match["quoted"] or match["bare"]).lower()
    if name == "kind" and value in KINDS:
        (filters.except_kinds if match["minus"] else filters.kinds).add(KINDS[value])
    elif finders.takes(name, value):
        (filters.except_named if match["minus"] else filters.named).append((name, value))
    elif match["minus"]:
        return False
    elif name in ("after", "before", "date") and (span := _read_span(value)):
        filters.since = filters.since if name == "before" else span[0]
        filters.until = {"after": filters.until, "before": span[0], "date": span[1]}[name]
    elif name in ("after", "before", "date") and DATE.fullmatch(value):
        filters.bad_date = match[0]
    else:
        return False
    return True


def _read_span(value: str) -> tuple[datetime, datetime] | None:
    """Return the start and end of a year, a month, a day, or a time in words."""
    if not (date := DATE.fullmatch(value)):
        period = find_period(value, timezone.now())
        return (period.start, period.end) if period and not period.rest.strip() else None
    year, month, day = (int(part or 1) for part in date.groups())
    length = relativedelta(days=1) if date[3] else relativedelta(months=1 if date[2] else 12)
    with suppress(ValueError):
        start = datetime(year, month, day, tzinfo=timezone.get_current_timezone())
        return (start, start + length) if year in YEARS else None
    return None
