"""The days that the parts of a matched phrase mean. An ambiguous one gives every reading."""

from collections.abc import Callable
from datetime import date, timedelta

from spaces.search.query.time.days import (
    Days,
    days_from,
    latest_begun,
    latest_ended,
    months_from,
    take_third,
    unit_back,
    weekday_back,
    weekday_before,
)
from spaces.search.query.time.words import (
    FEW_DAYS,
    FEW_OTHERS,
    MONTHS,
    NUMBERS,
    ORDINALS,
    SEASONS,
    STEPS_BACK,
    THIRDS,
    UNIT_DAYS,
    UNITS,
    WEEKDAYS,
)

Parts = dict[str, str]  # the groups of a pattern that matched


def read_number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word.isascii():
        return NUMBERS[word]
    tens, ten, ones = word.replace("两", "二").rpartition("十")
    return ("零一二三四五六七八九".index(tens or "一") * 10 if ten else 0) + "零一二三四五六七八九".index(ones or "零")


def _read_year(parts: Parts, today: date) -> int | None:
    if "year" in parts:
        return int(parts["year"])
    return today.year - STEPS_BACK[parts["back"]] if "back" in parts else None


def _narrowed(days: Days, parts: Parts) -> Days:
    """A month or a year, or the part of it that is named."""
    if "day" in parts:
        return days_from(days[0].replace(day=read_number(parts["day"])), 1)
    return take_third(days, THIRDS[parts["third"]]) if "third" in parts else days


def _yearly(month: int, length: int, parts: Parts, today: date) -> Days:
    """Some months of the named year. With no year, the latest that have begun; after "last", that have ended."""
    if year := _read_year(parts, today):
        return months_from(year, month, length)
    latest = latest_ended if "ended" in parts else latest_begun
    return latest(lambda years: months_from(today.year - years, month, length), today)


def calendar(parts: Parts, today: date) -> list[Days]:
    """A named year, month or date."""
    if "month" not in parts:
        return [_narrowed(_yearly(1, 12, parts, today), parts)]
    month = MONTHS.get(parts["month"][:3]) or read_number(parts["month"])
    return [_narrowed(_yearly(month, 1, parts, today), parts)] if 1 <= month <= 12 else []


def season(parts: Parts, today: date) -> list[Days]:
    month = 3 + 3 * SEASONS[parts["season"]]
    days = _yearly(month, 3, parts, today)
    if month == 12 and (year := _read_year(parts, today)):  # A year has a winter at each end.
        return [months_from(year, 0, 3), days]
    if month < 12 and "ended" in parts:  # In October, "last summer" may be this year's or last year's.
        return [months_from(today.year - 1, month, 3), days]
    return [days]


def half_or_quarter(parts: Parts, today: date) -> list[Days]:
    length = 6 if "half" in parts else 3
    return [_yearly(1 + length * ORDINALS[parts["ordinal"]], length, parts, today)]


def stepped(parts: Parts, today: date) -> list[Days]:
    steps = read_number(parts["count"]) if "count" in parts else STEPS_BACK[parts["back"]]
    return [_narrowed(unit_back(UNITS[parts.get("unit", "day")], steps, today), parts)]


def latest(parts: Parts, today: date) -> list[Days]:
    """The latest weekend, or the latest such part of a month or year."""
    return [latest_begun(lambda steps: _narrowed(unit_back(UNITS[parts["unit"]], steps, today), parts), today)]


def _read_weekday(parts: Parts) -> int:
    return WEEKDAYS[parts["weekday"][:3]]


def day_of_week(parts: Parts, today: date) -> list[Days]:
    day = weekday_back(_read_weekday(parts), STEPS_BACK[parts["back"]], today)
    return [days_from(day, 1)]


def last_weekday(parts: Parts, today: date) -> list[Days]:
    """On a Friday, "last Tuesday" is three days ago to some, and ten to others."""
    weekday = _read_weekday(parts)
    return [days_from(weekday_back(weekday, 1, today), 1), days_from(weekday_before(weekday, today), 1)]


def latest_weekday(parts: Parts, today: date) -> list[Days]:
    """On a Tuesday, "Tuesday" is today or a week ago."""
    weekday = _read_weekday(parts)
    return [days_from(weekday_before(weekday, day), 1) for day in (today, today + timedelta(1))]


def weekdays_ago(parts: Parts, today: date) -> list[Days]:
    weeks = read_number(parts.get("count", "2")) - 1
    return [days_from(weekday_before(_read_weekday(parts), today) - timedelta(weeks=weeks), 1)]


def _read_count(parts: Parts) -> int:
    return FEW_DAYS if UNITS[parts["unit"]] == "day" else FEW_OTHERS


def a_few_ago(parts: Parts, today: date) -> list[Days]:
    unit = UNITS[parts["unit"]]
    return [(unit_back(unit, _read_count(parts), today)[0], unit_back(unit, 1, today)[1])]


def trailing(parts: Parts, today: date) -> list[Days]:
    count = _read_count(parts) if "few" in parts else read_number(parts.get("count", "1"))
    return [(today - timedelta(UNIT_DAYS[UNITS[parts["unit"]]] * count), today + timedelta(1))]


def between(most: int, fewest: int) -> Callable[[Parts, date], list[Days]]:
    """From so many days ago to so many, both included."""
    return lambda _parts, today: [(today - timedelta(most), today - timedelta(fewest - 1))]
