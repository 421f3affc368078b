"""A note's own date, as its opening or its name gives it."""

import re
from datetime import date, datetime, time

from dateutil import parser
from django.utils import timezone

from knowledge.notes.syntax import FRONT_MATTER
from spaces.lib.times import YEARS

OPENING_LINES = 10
# As front matter, Logseq, Org, and the exports of Notion and Evernote write them. The first that is there counts.
FIELDS = (
    "date",
    "日期",
    "created",
    "date created",
    "created at",
    "created time",
    "creation date",
    "创建时间",
    "published",
)
FIELD = re.compile(r"^(?:#\+|- )?([\w -]{2,20})[:：]+(.{6,60})$", re.MULTILINE)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR = r"(?:19|20)\d\d"
DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"""(?<![\dA-Z])(?:
    (?P<year>{YEAR})(?:[-_./年][ ]?(?P<month>\d\d?)[-_./月][ ]?(?P<day>\d\d?)
        | (?P<packed>\d{{4}})(?:\d\d){{0,3}}(?![A-Z]))
    | {MONTH}[ ]{DAY},?[ ]{YEAR} | {DAY}[ -]{MONTH},?[ -]{YEAR} | \d\d?[-./]\d\d?[-./]{YEAR}
    )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)


def find_in_fields(text: str) -> datetime | None:
    front = FRONT_MATTER.match(text)
    opening = front["yaml"] if front else "\n".join(text[:2_000].splitlines()[:OPENING_LINES])
    values = {re.sub("[_-]", " ", name.lower()): value for name, value in reversed(FIELD.findall(opening))}
    return next(filter(None, (find_date(values.get(name, "")) for name in FIELDS)), None)


def find_date(text: str) -> datetime | None:
    """Return noon of the first day in a text, which is that day in most time zones. 03/04/2026 is no day."""
    if not (found := DATE.search(text)):
        return None
    try:
        days = _read_days(found)
    except ValueError:
        return None
    day = days.pop()
    return datetime.combine(day, time(12), timezone.get_current_timezone()) if not days and day.year in YEARS else None


def _read_days(found: re.Match[str]) -> set[date]:
    if found["year"]:
        month, day = divmod(int(found["packed"]), 100) if found["packed"] else (found["month"], found["day"])
        return {date(int(found["year"]), int(month), int(day))}
    orders = [True] if "." in found[0] else [True, False]
    return {parser.parse(found[0], dayfirst=is_day_first).date() for is_day_first in orders}
