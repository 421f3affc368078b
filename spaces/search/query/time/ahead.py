"""The day to come that a sentence names, as patterns for lower-case text in simplified characters."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from spaces.search.query.time.days import Days, days_from, unit_back, weekday_back
from spaces.search.query.time.readings import Parts, calendar, read_number
from spaces.search.query.time.words import (
    CHINESE_DATE,
    CHINESE_DAY,
    CHINESE_WEEK,
    CHINESE_WEEKDAY,
    COUNT,
    DAY,
    FEW,
    MONTH,
    UNIT,
    UNIT_DAYS,
    UNITS,
    WEEKDAY,
    WEEKDAYS,
    YEAR,
)

STEPS = {"tomorrow": 1, "next": 1, "明": 1, "下": 1, "after": 2, "后": 2, "下下": 2, "大后": 3}
WHICH = r"(?P<steps>下下|下|这|本)个?"
# Further ahead than this, a date with no year is more likely one that has just passed.
FURTHEST = timedelta(300)
# What has passed or recurs, and words that hold a time only by chance.
NOT_AHEAD = re.compile(
    rf"\b(?:last|past|previous|since|every|each|the (?:next|following)) \w+|\bin the last\b.*"
    r"|\b(?<!in )(?<!\d )(?<!of )may (?=[a-z])"
    rf"|(?:每|隔|上+)个?(?:{CHINESE_WEEK}.?|月.{{0,3}})|去年.{{0,7}}"
    r"|(?<![周期拜])一下|[以看查]下|[以之然最随往今]后(?=天)|[说证聪发表]明"
)


class Coming(NamedTuple):
    day: date  # the last one, of a week or a month
    rest: str  # the sentence without the words that named it
    is_sure: bool  # "Tomorrow" is, but "on Friday" may have passed.


def _step(parts: Parts, today: date) -> Days:
    return unit_back(UNITS[parts.get("unit", "day")], -STEPS.get(parts.get("steps", ""), 0), today)


def _count_on(parts: Parts, today: date) -> Days:
    count = read_number(parts["count"]) if "count" in parts else 3
    return days_from(today + timedelta(count * UNIT_DAYS[UNITS[parts["unit"]]]), 1)


def _day_of_week(parts: Parts, today: date) -> Days:
    return days_from(weekday_back(WEEKDAYS[parts["weekday"][:3]], -STEPS.get(parts["steps"], 0), today), 1)


def _coming_weekday(parts: Parts, today: date) -> Days:
    return days_from(today + timedelta((WEEKDAYS[parts["weekday"][:3]] - today.weekday()) % 7 or 7), 1)


def _day_of_month(parts: Parts, today: date) -> Days:
    day = read_number(parts["day"])
    months = STEPS.get(parts["steps"], 0) if "steps" in parts else int(day < today.day)
    return days_from(unit_back("month", -months, today)[0].replace(day=day), 1)


def _date(parts: Parts, today: date) -> Days:
    if "year" in parts:
        return calendar(parts, today)[0]
    days = calendar(parts | {"year": str(today.year + ("steps" in parts))}, today)[0]
    following = days if days[1] > today else calendar(parts | {"year": str(today.year + 1)}, today)[0]
    return following if following[0] - today < FURTHEST or "steps" in parts else days


# The more exact forms come first. Each has whether it can only lie ahead.
FORMS: list[tuple[str, Callable[[Parts, date], Days], bool]] = [
    (rf"(?<!\d){YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)", _date, True),
    (rf"{YEAR} ?年{CHINESE_DATE}", _date, True),
    (rf"(?P<steps>明)年{CHINESE_DATE}", _date, True),
    (rf"\b{DAY} (?:of )?{MONTH}(?:,? {YEAR})?", _date, False),
    (rf"\b{MONTH} {DAY}(?:,? {YEAR})?", _date, False),
    (rf"{WHICH}月的?{CHINESE_DAY}", _day_of_month, True),
    (rf"{WHICH}{CHINESE_WEEK}的?{CHINESE_WEEK}?{CHINESE_WEEKDAY}", _day_of_week, True),
    (rf"\b{WEEKDAY},? (?:of )?(?P<steps>next|this) week\b", _day_of_week, True),
    (rf"\b(?P<steps>next) (?:week,? (?:on )?)?{WEEKDAY}\b", _day_of_week, True),
    (rf"\b(?:this coming|coming|this|by) {WEEKDAY}\b", _coming_weekday, True),
    (r"\bday (?P<steps>after) tomorrow\b", _step, True),
    (rf"\b{UNIT} (?P<steps>after) next\b", _step, True),
    (r"\b(?P<steps>tomorrow)\b", _step, True),
    (r"(?P<steps>大后(?=天)|后(?=天)|明)[天日儿早晚]", _step, True),
    (rf"{COUNT} ?个?{UNIT}(?:s? (?:from now|away)\b|[以之]?后)", _count_on, False),
    (
        rf"(?:\bin (?:about |just )?|再?过|还有)(?:{COUNT}|{FEW}) ?个?(?P<unit>day|week|month|天|周|星期|月)s?",
        _count_on,
        False,
    ),
    (r"\b(?P<steps>next) (?P<unit>weekend|week|month)\b", _step, True),
    (r"(?P<steps>下下|下)个?(?P<unit>周末|周|星期|礼拜|月)", _step, True),
    (CHINESE_DATE, _date, False),
    (rf"\b(?:in|this|next) {MONTH}(?:,? {YEAR})?", _date, False),
    (r"\bon the (?P<day>\d\d?)(?:st|nd|rd|th)\b(?! floor)", _day_of_month, False),
    (rf"(?:\b(?:on|is|to|for|until) ){WEEKDAY}\b", _coming_weekday, False),
    (rf"(?<![\d一两二三四五六七八九十几个]){CHINESE_WEEK}{CHINESE_WEEKDAY}", _coming_weekday, False),
    (r"(?:\bthis (?:coming )?|(?:这|本)个?|(?=周末))(?P<unit>weekend\b|周末)", _step, False),
    (r"(?:\b(?:later this|end of (?:the|this)) |(?=月底))(?P<unit>week|month|月)底?", _step, False),
    (r"\b(?:tonight|later today|this (?:afternoon|evening))\b|今晚|今天?[下晚][午上]|待会儿?", _step, False),
]


def find_coming(sentence: str, today: date) -> Coming | None:
    text = NOT_AHEAD.sub(lambda match: "#" * len(match[0]), sentence)
    for pattern, read, is_sure in FORMS:
        if match := re.search(pattern, text, re.ASCII):
            with suppress(ValueError, IndexError):  # Such as 31 February.
                _first, stop = read({name: value for name, value in match.groupdict().items() if value}, today)
                last = stop - timedelta(1)
                rest = f"{sentence[: match.start()]} {sentence[match.end() :]}"
                return Coming(last, rest, is_sure) if last >= today else None
    return None
