"""The stretch of time that a question names, in Chinese or English, in local time."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache, reduce
from operator import or_

from django.db.models import Q
from django.utils import timezone

from spaces.search.index.analysis import SIMPLIFIED
from spaces.search.query.terms import names_no_subject
from spaces.search.query.time.days import Days
from spaces.search.query.time.phrases import CUE, FORMS, NOT_PAST, Form, Needs
from spaces.search.query.time.readings import calendar, latest_weekday

ANY_CUE = re.compile(CUE, re.ASCII)
LOOKS_AHEAD = (
    r"\b(?:will|ll|shall|should|going to|gonna|do|does|is|are|am|what['’]s|usually)\b"
    r"|要|打算|计划|准备|一般|通常|经常|平时|总是|喜欢"
)
LOOKS_BACK = r"\b(?:did|was|were|had|said|told|\w{3,}ed)\b|[了过]|[说聊提]的"
# The hours of each part of a day. They are wide, since people tell of a thing before and after it.
DAY_PARTS = {
    r" ?morning\b|的?(?:早[上晨]?|上午|凌?晨)": (0, 13),
    r" ?afternoon\b|的?[中下]午": (11, 19),
    r" ?(?:evening|night)\b|的?(?:傍晚|晚上?|夜[里裡晚]?)": (12, 29),
}
LEADING = r"(?:\b(?:(?P<since>since)|earlier|over|during|back) )?(?:the )?$"
UP_TO_NOW = "以来|至今|到现在"

Span = tuple[datetime, datetime]  # from the first, up to but not including the second


@dataclass(frozen=True)
class Period:
    spans: tuple[Span, ...]  # one for each reading of the words, the earliest first
    rest: str  # the question without the words that named it
    name: str  # those words, if they are the calendar's: "May 2" or "Friday", but not "last week"

    @property
    def start(self) -> datetime:
        return self.spans[0][0]

    @property
    def end(self) -> datetime:
        return self.spans[-1][1]

    def __contains__(self, moment: datetime) -> bool:
        return any(start <= moment < end for start, end in self.spans)

    def on(self, field: str) -> Q:
        return reduce(or_, (Q(**{f"{field}__gte": start, f"{field}__lt": end}) for start, end in self.spans))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """A pattern is compiled when first needed, since a hook is a new process for each prompt."""
    return re.compile(pattern, re.ASCII)


def find_period(question: str, now: datetime) -> Period | None:
    text = " ".join(unicodedata.normalize("NFKC", question).lower().split())
    text = text if text.isascii() else text.translate(SIMPLIFIED)
    return next(_find_periods(text, timezone.localdate(now)), None) if ANY_CUE.search(text) else None


def _find_periods(text: str, today: date) -> Iterator[Period]:
    past = _compiled(NOT_PAST).sub(lambda match: "#" * len(match[0]), text)
    for form in FORMS:
        if (match := _compiled(form.pattern).search(past)) and (period := _read(form, match, text, today)):
            yield period


def _read(form: Form, match: re.Match[str], text: str, today: date) -> Period | None:
    if form.needs is Needs.PAST and _compiled(LOOKS_AHEAD).search(text) and not _compiled(LOOKS_BACK).search(text):
        return None
    parts = {name: value for name, value in match.groupdict().items() if value}
    try:
        readings = sorted({days for days in form.read(parts, today) if days[0] <= today or "year" in parts})
    except ValueError:  # Such as 31 February.
        return None
    if not readings:
        return None
    spans, rest = _with_neighbours(readings, text, *match.span(), today)
    if form.needs is Needs.NO_SUBJECT and not names_no_subject(rest):
        return None
    return Period(spans, rest, match[0] if form.read in (calendar, latest_weekday) else "")


def _with_neighbours(
    readings: list[Days], text: str, start: int, end: int, today: date
) -> tuple[tuple[Span, ...], str]:
    """A phrase's spans, and the text that is left. Words beside it can alter them: "Monday morning", "since Monday"."""
    spans = [(_at_hour(first, 0), _at_hour(after, 0)) for first, after in readings]
    if all(after - first == timedelta(1) for first, after in readings):
        for pattern, (from_hour, to_hour) in DAY_PARTS.items():
            if part := _compiled(pattern).match(text, end):
                spans = [(_at_hour(day, from_hour), _at_hour(day, to_hour)) for day, _after in readings]
                end = part.end()
                break
    is_open = text.startswith("since ", start)
    if leading := _compiled(LEADING).search(text, 0, start):
        is_open = is_open or bool(leading["since"])
        start = leading.start()
    if trailing := _compiled(UP_TO_NOW).match(text, end):
        is_open = True
        end = trailing.end()
    return ((spans[0][0], _at_hour(today, 24)),) if is_open else tuple(spans), f"{text[:start]} {text[end:]}"


def _at_hour(day: date, hour: int) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()) + timedelta(hours=hour))
