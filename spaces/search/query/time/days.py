"""Calendar arithmetic for named times. Weeks begin on Monday, and seasons are those of the northern hemisphere."""

from collections.abc import Callable
from datetime import date, timedelta

Days = tuple[date, date]  # from the first, up to but not including the second

SATURDAY = 5


def months_from(year: int, month: int, count: int) -> Days:
    """`month` may lie outside 1 to 12, and then counts on into other years."""
    first = year * 12 + month - 1
    return date(first // 12, first % 12 + 1, 1), date((first + count) // 12, (first + count) % 12 + 1, 1)


def days_from(first: date, count: int) -> Days:
    return first, first + timedelta(count)


def unit_back(unit: str, steps: int, today: date) -> Days:
    """The calendar day, week, weekend, month, quarter or year that is `steps` before today's."""
    match unit:
        case "year":
            return months_from(today.year - steps, 1, 12)
        case "quarter":
            return months_from(today.year, today.month - (today.month - 1) % 3 - 3 * steps, 3)
        case "month":
            return months_from(today.year, today.month - steps, 1)
        case "week":
            return days_from(weekday_back(0, steps, today), 7)
        case "weekend":
            return days_from(weekday_back(SATURDAY, steps, today), 2)
        case _:
            return days_from(today - timedelta(steps), 1)


def weekday_back(weekday: int, weeks: int, today: date) -> date:
    return today + timedelta(weekday - today.weekday() - 7 * weeks)


def weekday_before(weekday: int, today: date) -> date:
    return today - timedelta((today.weekday() - weekday) % 7 or 7)


def latest_begun(days_back: Callable[[int], Days], today: date) -> Days:
    """Of something that recurs, given by how many turns ago it was."""
    return next(days for days in map(days_back, range(3)) if days[0] <= today)


def latest_ended(days_back: Callable[[int], Days], today: date) -> Days:
    return next(days for days in map(days_back, range(3)) if days[1] <= today)


def take_third(days: Days, third: int) -> Days:
    """The beginning (0), middle (1) or end (2) of a month or a year."""
    first, after = days
    if (after - first).days > 31:
        return months_from(first.year, 1 + 4 * third, 4)
    return first + timedelta(10 * third), after if third == 2 else first + timedelta(10 * third + 10)
