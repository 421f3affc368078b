"""The values that a statement sets, such as a number or a weekday, however each is written."""

import re
from collections import defaultdict

from spaces.lib.spans import Span

# For each sort of value, the spellings of each of its values.
SORTS = {
    "number": [
        r"one (?!of\b)(?=[a-z])|一(?=个|天|次|小时|分钟)",
        r"two|[两二](?=个|天|次|周|小时|分钟|空格)",
        r"three|三(?=个|天|次|周|小时|分钟)",
        r"four|四(?=个|天|次|周|小时|分钟|空格)",
        r"five|五(?=个|天|次|周|小时|分钟)",
    ],
    "weekday": [
        rf"{english}days?|(?:周|星期|礼拜){chinese}"
        for english, chinese in zip(
            ["mon", "tues", "wednes", "thurs", "fri", "satur", "sun"], [*"一二三四五六", "[日天]"], strict=True
        )
    ],
    "period": [r"hourly|每小时", r"daily|nightly|每天", r"weekly|每周(?![一二三四五六日])", r"monthly|每个?月"],
    "language": [r"english|英[文语]", r"chinese|中文"],
    "branch": [r"main", r"master", r"develop", r"trunk"],
    "indent": [r"tabs?", r"spaces|空格"],
}
NUMERALS = "一二三四五六七八九"
NUMBER = re.compile(rf"(?<![\d.])\d+(?:\.\d+)*|(?:[二三]?十[{NUMERALS}]?|[{NUMERALS}])(?=号)")

Values = dict[str, set[str]]


def read_values(text: str) -> Values:
    """Return the values in a normalised text, by their sort."""
    found: Values = defaultdict(set, number=set(map(_to_digits, NUMBER.findall(text))))
    for sort, values in SORTS.items():
        for number, spellings in enumerate(values, 1):
            if _compile(spellings).search(text):
                found[sort].add(str(number))
    return found


def differ(one: Values, other: Values) -> bool:
    """Whether each has a value of some sort that the other lacks."""
    return any(one[sort] - other[sort] and other[sort] - one[sort] for sort in one.keys() & other.keys())


def find_other_values(text: str, own: Values, new: Values) -> list[Span]:
    """Return where a normalised text has those of its own values whose sort has a new one."""
    outdated = {sort: values - new[sort] for sort, values in own.items() if new.get(sort)}
    found = [match.span() for match in NUMBER.finditer(text) if _to_digits(match[0]) in outdated.get("number", ())]
    for sort, values in outdated.items():
        for number, spellings in enumerate(SORTS[sort], 1):
            if str(number) in values:
                found += [match.span() for match in _compile(spellings).finditer(text)]
    return found


def _to_digits(number: str) -> str:
    """A day of the month may be in Chinese numerals."""
    if number[0].isdigit():
        return number
    tens, ten, ones = number.rpartition("十")
    return str((10 * (NUMERALS.find(tens) + 1) if ten else 0) + (NUMERALS.index(ones) + 1 if ones else 0))


def _compile(spellings: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{spellings})\b|(?=[一-鿿])(?:{spellings})", re.ASCII)
